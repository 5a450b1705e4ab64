/// The work that a table still needs.
package struct TableProgress: Equatable, Sendable {
  /// The raw values are stored.
  private enum Work: String, Codable {
    case encrypt, validate, scrub
  }

  private var left: Set<Work> = []

  package init() {}

  package var needsEncrypting: Bool { left.contains(.encrypt) }
  package var needsValidation: Bool { left.contains(.validate) }
  package var needsScrub: Bool { left.contains(.scrub) }
  /// Whether nothing is left to do to its rows.
  package var isValidated: Bool { !needsEncrypting && !needsValidation }

  /// Some rows may hold plaintext, so all of it lies ahead.
  package mutating func restart() { left = [.encrypt, .validate, .scrub] }

  mutating func finishEncrypting() { left = [.validate, .scrub] }

  mutating func passValidation() { left.remove(.validate) }

  /// Replaced values are in the database's files.
  package mutating func leaveOldValues() { left.insert(.scrub) }

  mutating func finishScrub() { left.remove(.scrub) }

  /// What it needs, and `earlier` did not. Nil if nothing.
  func added(since earlier: TableProgress) -> TableProgress? {
    var added = self
    added.left.subtract(earlier.left)
    return added.left.isEmpty ? nil : added
  }

  mutating func add(_ other: TableProgress) { left.formUnion(other.left) }
}

extension TableProgress: Codable {
  package func encode(to encoder: any Encoder) throws { try left.map(\.rawValue).sorted().encode(to: encoder) }

  package init(from decoder: any Decoder) throws { left = try Set(from: decoder) }
}
