import Wording

extension Tables {
  /// Names the columns that repeat a recorded field, and says so as the end of a sentence. Nil if there are none.
  func objectionToCopies(readingEverything: Bool = false) throws -> String? {
    let search = try CopySearch(of: state.tables, areEncrypted: true, in: self)
    let copies = try readingEverything ? search.readEverything() : search.sample()
    reporter.warn(search.warnings + copies.map(\.finding))
    if copies.isEmpty { return readingEverything ? search.warnings.first?.message : nil }
    return "\(CopySearch.finding) \(copies.map { "\($0.table).\($0.column)" }.joined(separator: ", "))"
  }
}

extension Summary {
  static let copiesRemedy: Advice = "follow the warnings' remedies, then `\(command: .run)`"
}
