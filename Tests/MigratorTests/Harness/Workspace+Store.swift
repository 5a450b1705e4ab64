import StoreAPI
import Testing

@testable import MigrationEngine
@testable import MigratorKit
@testable import MigratorSQLite

extension Workspace {
  /// Opens the product's own store on this database, in this process.
  func withStore<Result>(for access: StoreAccess = .writing, _ body: (any Store) throws -> Result) throws -> Result {
    let store = try DatabaseLocation(location).store(for: access)
    defer { store.close() }
    return try body(store)
  }

  func describe(_ table: String, in store: any Store) throws -> TableCatalog {
    try store.describe(#require(try store.catalog().table(named: table)))
  }

  /// The table's best key, and `columns` for writing.
  func selection(of table: String, _ columns: String..., in store: any Store) throws -> RowSelection {
    let table = try describe(table, in: store)
    return RowSelection(
      table: table, key: try #require(table.keys.first),
      columns: columns.map { RowSelection.Column(name: $0, originalType: nil, isWritable: true) })
  }
}
