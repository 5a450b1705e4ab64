extension Session {
  /// Names the columns that repeat a recorded field, and says so as the end of a sentence. Nil if there are none.
  func objectionToCopies(readingEverything: Bool = false) throws -> String? {
    let search = try CopySearch(of: state.tables, areEncrypted: true, under: policy, in: self)
    let copies = try readingEverything ? search.readEverything() : search.sample()
    for finding in search.warnings + copies.map(\.finding) { warn(finding) }
    if copies.isEmpty { return readingEverything ? search.warnings.first?.message : nil }
    return "plaintext copies remain in \(copies.map { "\($0.table).\($0.column)" }.joined(separator: ", "))"
  }
}

extension Summary {
  /// For work that was done, but does not make true what the command is for.
  mutating func fail(because objection: String, hint: String) {
    status = .failed
    message += ", but \(objection)"
    self.hint = hint
  }

  static let copiesRemedy = "follow the warnings' remedies, then `migrator run`"
}
