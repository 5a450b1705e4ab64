/// An object whose members can be changed one by one. The others keep their order and their text.
package struct JSONObject {
  private var members: [(name: ArraySlice<UInt8>, text: ArraySlice<UInt8>)] = []

  package init() {}

  package init?(_ text: ArraySlice<UInt8>) {
    guard let document = JSONDocument(text) else { return nil }
    self.init(at: 0, in: document)
  }

  fileprivate init?(at node: Int, in document: JSONDocument) {
    guard document.nodes[node].kind == .object else { return nil }
    members = document.children(of: node).compactMap { child in
      document.nodes[child].name.map { (JSONString.unescape(document.text[$0.range])[...], document.text(of: child)) }
    }
  }

  package var isEmpty: Bool { members.isEmpty }

  /// A member's value as JSON. Of two with one name, the last counts.
  package subscript(name: String) -> ArraySlice<UInt8>? {
    get { members.last { $0.name.elementsEqual(name.utf8) }?.text }
    set {
      let place = members.firstIndex { $0.name.elementsEqual(name.utf8) } ?? members.count
      members.removeAll { $0.name.elementsEqual(name.utf8) }
      if let newValue { members.insert((ArraySlice(name.utf8), newValue), at: place) }
    }
  }

  /// What a member stands for, if it is a string.
  package func string(_ name: String) -> String? {
    self[name].flatMap { JSONDocument($0)?.string(at: 0) }.map { String(decoding: $0, as: UTF8.self) }
  }

  package var text: [UInt8] {
    Array("{".utf8) + members.map { JSONString.quoted($0.name) + ":".utf8 + $0.text }.joined(separator: ",".utf8)
      + "}".utf8
  }
}

extension JSONPath {
  /// Nil unless it ends in the name of a member.
  package var lastMember: String? {
    if case .member(let name) = steps.last { String(decoding: name, as: UTF8.self) } else { nil }
  }

  /// The document, once `edit` has had each object that has, or could have, that member. Nil unless it is JSON.
  package func editingParents(in text: ArraySlice<UInt8>, _ edit: (inout JSONObject) throws -> Void) rethrows
    -> [UInt8]?
  {
    guard let document = JSONDocument(text, allowsByteOrderMark: true) else { return nil }
    var changed: [(node: Int, text: [UInt8])] = []
    for node in parents(in: document) {
      guard var object = JSONObject(at: node, in: document) else { continue }
      let before = object.text
      try edit(&object)
      if object.text != before { changed.append((node, object.text)) }
    }
    var edited: [UInt8] = []
    document.append(text.indices, replacing: changed, to: &edited)
    return edited
  }
}
