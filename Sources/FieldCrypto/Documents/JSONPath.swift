/// Chooses values inside a JSON document. `docs/formats.md` gives the subset of JSONPath that it reads.
package struct JSONPath: Equatable, Sendable {
  enum Step: Equatable, Sendable {
    case member([UInt8])
    case wildcard
    /// A negative one counts from the end.
    case index(Int)
    case filter(member: [UInt8], equals: JSONScalar)
  }

  /// As it was written. Values are bound to this text, so another spelling is another path.
  package let text: String
  /// Never empty.
  let steps: [Step]

  package init(_ text: String) throws(JSONPathError) {
    var parser = JSONPathParser(text)
    steps = try parser.parse()
    self.text = text
  }

  /// Whether sealing one path's values could change what the other selects or filters on, or one selects inside the
  /// other's values. A path can conflict with itself.
  package func conflicts(with other: JSONPath) -> Bool {
    hidesWhatIsRead(by: other) || other.hidesWhatIsRead(by: self)
  }

  /// Whether an edit to a filtered member, or to the order of an array, can take a value from one path to the other.
  func isAlternative(to other: JSONPath) -> Bool {
    steps.count == other.steps.count
      && zip(steps, other.steps).allSatisfy { pair in
        if case (.member(let name), .member(let otherName)) = pair { name == otherName } else { true }
      }
  }

  /// The values that any of `paths` selects: a string's content, and anything else as it is written.
  package static func values(at paths: [JSONPath], in text: ArraySlice<UInt8>) -> [ArraySlice<UInt8>] {
    guard let document = JSONDocument(text, allowsByteOrderMark: true) else { return [] }
    return paths.flatMap { $0.nodes(in: document) }.map { document.string(at: $0) ?? document.text(of: $0) }
  }

  func nodes(in document: JSONDocument) -> [Int] {
    steps.reduce([0]) { parents, step in parents.flatMap { step.children(of: $0, in: document) } }
  }

  func parents(in document: JSONDocument) -> [Int] {
    steps.dropLast().reduce([0]) { parents, step in parents.flatMap { step.children(of: $0, in: document) } }
  }

  private func hidesWhatIsRead(by other: JSONPath) -> Bool {
    func covers(_ place: some Collection<Step>) -> Bool {
      steps.count <= place.count && zip(steps, place).allSatisfy { $0.mayOverlap($1) }
    }
    return covers(other.steps.dropLast())
      || other.steps.indices.contains { index in
        guard case .filter(let member, _) = other.steps[index] else { return false }
        return covers(other.steps[...index] + [.member(member)])
      }
  }
}

extension JSONPath.Step {
  fileprivate func children(of parent: Int, in document: JSONDocument) -> [Int] {
    switch self {
    case .member(let name):
      return document.members(of: parent, named: name)
    case .wildcard:
      return document.children(of: parent)
    case .index(let index):
      let items = document.nodes[parent].kind == .array ? document.children(of: parent) : []
      let position = index < 0 ? items.count + index : index
      return items.indices.contains(position) ? [items[position]] : []
    case .filter(let member, let value):
      // Parsers disagree on which of two members with one name counts, so either is enough to protect the value.
      return document.children(of: parent).filter { child in
        document.members(of: child, named: member).contains { JSONScalar(at: $0, in: document) == value }
      }
    }
  }

  /// Whether some document has a value that both steps choose.
  fileprivate func mayOverlap(_ other: Self) -> Bool {
    switch (self, other) {
    case (.member(let name), .member(let otherName)): name == otherName
    case (.member, .index), (.index, .member): false
    case (.index(let index), .index(let otherIndex)): index == otherIndex || (index < 0) != (otherIndex < 0)
    case (.filter(let name, let value), .filter(let otherName, let otherValue)):
      name != otherName || value == otherValue
    default: true
    }
  }
}
