/// Where each value of a JSON text lies. Unlike a decoder it keeps the text, so that one value can be replaced and
/// every other byte left alone.
package struct JSONDocument {
  enum Kind {
    case object, array, string, number, boolean, null
  }

  /// A string as it is written between its quotes.
  struct Spelling {
    var range: Range<Int>
    var hasEscapes: Bool
  }

  struct Node {
    var kind: Kind
    var range: Range<Int>
    /// The index of the first node that is not inside this one.
    var end: Int
    /// Nil unless the value is a member of an object.
    var name: Spelling?
    var hasEscapes = false
  }

  /// How many objects and arrays may be open at once. It is SQLite's own limit.
  static let depthLimit = 1000

  let text: ArraySlice<UInt8>
  /// In the order of the text, so the root is first and a container is followed by its contents.
  let nodes: [Node]

  /// Nil unless `text` is one JSON value in UTF-8, within the limit.
  package init?(_ text: ArraySlice<UInt8>, allowsByteOrderMark: Bool = false) {
    var scanner = JSONScanner(allowsByteOrderMark ? text.withoutByteOrderMark : text)
    guard let nodes = scanner.scan() else { return nil }
    self.text = text
    self.nodes = nodes
  }

  func children(of parent: Int) -> [Int] {
    var children: [Int] = []
    var child = parent + 1
    while child < nodes[parent].end {
      children.append(child)
      child = nodes[child].end
    }
    return children
  }

  /// More than one if the object repeats the name.
  package func members(of parent: Int, named name: [UInt8]) -> [Int] {
    children(of: parent).filter { nodes[$0].name.map(unescaped) == name[...] }
  }

  package func text(of node: Int) -> ArraySlice<UInt8> { text[nodes[node].range] }

  /// What a string stands for; nil for any other value.
  func string(at node: Int) -> ArraySlice<UInt8>? {
    let node = nodes[node]
    guard node.kind == .string else { return nil }
    return unescaped(Spelling(range: node.range.dropFirst().dropLast(), hasEscapes: node.hasEscapes))
  }

  /// Appends the text in `range`, with some values replaced. Those are in order, and none is inside another.
  func append(_ range: Range<Int>, replacing values: [(node: Int, text: [UInt8])], to output: inout [UInt8]) {
    var position = range.lowerBound
    for value in values {
      output += text[position..<nodes[value.node].range.lowerBound]
      output += value.text
      position = nodes[value.node].range.upperBound
    }
    output += text[position..<range.upperBound]
  }

  private func unescaped(_ spelling: Spelling) -> ArraySlice<UInt8> {
    spelling.hasEscapes ? JSONString.unescape(text[spelling.range])[...] : text[spelling.range]
  }
}

extension JSONDocument {
  package static func isValid(_ text: ArraySlice<UInt8>) -> Bool { JSONDocument(text) != nil }
}
