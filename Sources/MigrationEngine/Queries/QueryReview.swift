import StoreAPI
import Wording

/// Names the application's statements that would go wrong on ciphertext.
package struct QueryReview {
  /// Statements as the operator has collected them.
  package struct File: Sendable {
    private static let mostMegabytes = 16

    let name: String
    let text: String

    package init(at path: String) throws(MigrationError) {
      name = path
      let size = (try? FileManager.default.attributesOfItem(atPath: path))?[.size] as? UInt64 ?? 0
      guard size <= Self.mostMegabytes << 20 else {
        throw MigrationError(
          .usage, "\(path) is larger than \(Self.mostMegabytes) MB", hint: "keep one of each kind of statement")
      }
      do {
        var encoding = String.Encoding.utf8
        text = try String(contentsOfFile: path, usedEncoding: &encoding)
      } catch {
        throw MigrationError(
          .usage, "cannot read \(path) as text", hint: "name a file of SQL statements, in UTF-8 or UTF-16")
      }
    }
  }

  private let drafts: [TableDraft]
  private let tables: Tables

  init(of drafts: [TableDraft], in tables: Tables) {
    self.drafts = drafts
    self.tables = tables
  }

  /// Of the file's statements, and of those that the server has recorded.
  func warnings(with file: File?) throws -> [Finding] {
    guard let bracketsQuote = drafts.first?.table.dialect.bracketsQuote else { return [] }
    var queries: [ApplicationQuery] = []
    if let file {
      queries = ApplicationQuery.all(in: file.text, bracketsQuote: bracketsQuote) { "line \($0) of \(file.name)" }
      if let broken = queries.first(where: \.hasBrokenQuoting) {
        throw MigrationError(
          .usage, "the quotes of the statement in \(broken.origin) do not match",
          hint: "write a quote inside a string as two, and not after a backslash")
      }
      if queries.isEmpty {
        throw MigrationError(
          .usage, "\(file.name) has no SQL statement", hint: "end each with a semicolon, or give each a line")
      }
    }
    for text in try tables.store.recordedQueries() {
      queries += ApplicationQuery.all(in: text + "\n;", bracketsQuote: bracketsQuote) { _ in "pg_stat_statements" }
    }
    return drafts.flatMap { warnings(of: $0, in: queries) }
  }

  private func warnings(of draft: TableDraft, in queries: [ApplicationQuery]) -> [Finding] {
    guard let reader = draft.table.reader else { return [] }
    let known = Set(
      (tables.catalog.names.map(\.name) + tables.catalog.tables.values.flatMap(\.columns).map(\.name)).map(
        SQLText.folded))
    var seen = Set<String>()
    return queries.flatMap { query -> [Finding] in
      let fields = reader.uses(byQuery: query.tokens).all.compactMap { column, use in
        draft.record.listedFields.first { $0.column == column && breaks(query, by: use, of: $0) }.map {
          (field: $0, use: use)
        }
      }
      guard !fields.isEmpty else { return [] }
      let text = query.masked { known.contains(SQLText.folded($0)) }
      guard seen.insert(text).inserted else { return [] }
      return fields.map { field, use in
        Finding(
          .queryReadsField, draft.record.name, field.column,
          "\(use == .filter ? "filters or joins" : "is sorted or computed by") a statement in \(query.origin): \(text)",
          remedy: remedy(for: use, of: field))
      }
    }
  }

  /// A search of both forms is what the rollout asks for.
  private func breaks(_ query: ApplicationQuery, by use: ColumnUse, of field: ProtectedField) -> Bool {
    if use == .filter, let index = field.indexColumn, query.mentions(index) { return false }
    return use >= .read
  }

  private func remedy(for use: ColumnUse, of field: ProtectedField) -> Advice {
    guard use == .filter else { return "do that in the application, after decrypting" }
    let search =
      field.indexColumn.map { "search by \($0)" } ?? "add `lookup: {}` to the field, and search by its blind index"
    return "for an equal value, \(search); do any other test in the application, after decrypting"
  }
}
