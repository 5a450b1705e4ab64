import MigrationEngine
import MigrationPolicy
import StoreAPI

/// What is readable in a database, and looks sensitive or repeats a field. It holds names, and never a value.
package struct Exposure: Encodable, Sendable {
  package struct Column: Encodable, Sendable {
    package var table: String
    package var column: String
    package var reason: String
    /// The field that it repeats, as `table.column`.
    package var copyOf: String?
    /// Whether the policy leaves it in plaintext on purpose.
    package var isReviewed: Bool
  }

  package private(set) var columns: [Column] = []
  /// The tables whose values could not be looked at.
  package private(set) var warnings: [Finding] = []
  /// Copies are found by the fields' values, which takes the key.
  package private(set) var searchedForCopies = false

  /// Whether an earlier command has found copies, which a sample might miss.
  package let hadCopies: Bool

  package init(in tables: Tables, history: [HistoryEntry]) throws {
    hadCopies = history.contains { $0.notes.contains { $0.contains(CopySearch.finding) } }
    warnings = try tables.examineAll(under: Conventions(of: tables), leavingOut: { _ in [] }) { table, examination in
      for suspect in examination.suspects {
        add(suspect.column.name, of: table.name, reason: suspect.reason, in: tables)
      }
      let recorded = tables.state.protectedTable(named: table.name)?.fields.map(\.column) ?? []
      for field in tables.policyEntry(for: table.name)?.fields ?? [] {
        guard let name = tables.catalog.column(named: field.name.value, in: table)?.name, !recorded.contains(name)
        else { continue }
        add(name, of: table.name, reason: "the policy lists it, and no run has encrypted it", in: tables)
      }
    }
    guard let copies = try CopySearch.inEveryColumn(of: tables, readingEverything: hadCopies) else { return }
    searchedForCopies = true
    for copy in copies {
      let original = "\(copy.original.table).\(copy.original.field.column)"
      add(copy.column, of: copy.table, reason: "repeats values of \(original)", copyOf: original, in: tables)
    }
  }

  private mutating func add(
    _ column: String, of table: TableName, reason: String, copyOf: String? = nil, in tables: Tables
  ) {
    columns.removeAll { $0.table == table.description && $0.column == column }
    let isReviewed = tables.reviewedColumns(of: table).contains { tables.catalog.sameName($0, column) }
    columns.append(
      Column(table: table.description, column: column, reason: reason, copyOf: copyOf, isReviewed: isReviewed))
  }
}
