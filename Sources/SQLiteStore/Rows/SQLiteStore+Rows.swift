import StoreAPI

extension SQLiteStore: RowStore {
  package func rows(_ selection: RowSelection) throws -> any RowAccess { try TableRows(selection, in: self) }

  package func withConsistentRead(of tables: [TableName], _ body: () throws -> Void) throws {
    try connection.transaction(for: .reading, body)
  }

  /// The surrounding transaction already holds the only write lock there is.
  package func lockExclusively(_ table: TableName) throws {}

  /// The file has one lock, and nothing can be done to it beside another writer.
  package func limitLocks(to seconds: Double?) {}

  package func replicationLag() throws -> Double { 0 }

  package func sibling() throws -> (any Store)? { nil }
}
