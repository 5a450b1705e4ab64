import MigrationEngine
import StoreAPI
import Wording

/// A table of an export, with its names as the database spells them.
struct TableMatch {
  private(set) var record: ProtectedTable
  /// Without the rowid.
  private(set) var columns: [ExportFormat.Column]
  /// Whether a row's cells are followed by its implicit rowid.
  let hasRowid: Bool

  init(_ table: ExportFormat.Table, in tables: Tables) throws {
    hasRowid = table.columns.last?.isRowid == true
    record = table.record
    columns = table.columns.dropLast(hasRowid ? 1 : 0)
    record.name = try Self.name(of: record.name, in: tables.catalog)
    let described = try tables.refresh(record.name)
    var renames: [String: String] = [:]
    for name in columns.map(\.name) + record.fields.map(\.column) where described[column: name] == nil {
      renames[name] = described.columns.filter { SQLText.folded($0.name) == SQLText.folded(name) }.only?.name
    }
    record.rename(renames)
    for index in columns.indices { columns[index].name = renames[columns[index].name] ?? columns[index].name }

    // A twin that has taken its plaintext's place is the application's own column.
    let twins = record.fields.filter { described[column: $0.column] != nil }.map(\.twin)
    let added = twins + record.fields.map(\.indexColumn) + [record.versionColumn]
    let missing = columns.map(\.name).filter { described[column: $0] == nil && !added.contains($0) }
    guard missing.isEmpty else {
      throw MigrationError(
        .usage, "\(record.name) has no column \(missing.joined(separator: ", ")), which the export has",
        hint: "add what is missing; nothing was changed")
    }
    if let recorded = tables.state.tables.first(where: { $0.name == record.name && !$0.fields.isEmpty }) {
      try requireAgreement(with: recorded)
    }
  }

  /// The cell of a column.
  func cell(_ name: String?) -> Int? { columns.firstIndex { $0.name == name } }

  /// SQLite has no schemas, and Postgres folds the names that were not quoted.
  private static func name(of source: TableName, in catalog: Catalog) throws -> TableName {
    let alike = catalog.names.filter {
      SQLText.folded($0.name) == SQLText.folded(source.name)
        && ($0.schema == nil || (source.schema == nil && catalog.searchPath.contains($0.schema)))
    }
    let exact = catalog.names.contains(source) ? source : catalog.table(named: source.description)
    guard let name = exact ?? alike.only else {
      throw MigrationError(
        .usage, "\(catalog.label) has no table \(source), which the export has",
        hint: "create the application's schema first; an import adds only what encryption needs")
    }
    return name
  }

  private func requireAgreement(with recorded: ProtectedTable) throws {
    let names = (record.fields + recorded.fields).map(\.column).uniqued()
    for name in names where columns.contains(where: { $0.name == name }) || record[field: name] != nil {
      guard let difference = difference(record[field: name], recorded[field: name], recorded.ownerColumn) else {
        continue
      }
      throw MigrationError(
        .usage, "\(record.name).\(name) \(difference)",
        hint: "bring both databases to one policy, or import into tables that were never migrated; nothing was changed")
    }
  }

  private func difference(_ theirs: ProtectedField?, _ ours: ProtectedField?, _ ownerColumn: String?) -> String? {
    guard let theirs else { return "is encrypted here, but plaintext in the export" }
    guard let ours else { return "is encrypted in the export, but not here" }
    var library = theirs.library
    library?.isValidated = ours.library?.isValidated ?? false
    let settings = [
      ("`key_per`", record.ownerColumn == ownerColumn), ("context", theirs.context == ours.context),
      ("`bind`", theirs.bind == ours.bind), ("row key", theirs.bind != .row || theirs.rowKey == ours.rowKey),
      ("`into`", theirs.twin == ours.twin), ("`format`, or key for it,", library == ours.library),
      ("list of `paths`", theirs.paths == ours.paths),
    ]
    return settings.first { !$0.1 }.map { "has another \($0.0) here than in the export" }
  }
}

extension ProtectedTable {
  subscript(field column: String) -> ProtectedField? { fields.first { $0.column == column } }
}

extension Array {
  fileprivate var only: Element? { count == 1 ? first : nil }
}
