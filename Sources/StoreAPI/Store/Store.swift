import FieldCrypto

/// A database, as the engine sees it. An instance owns its connection and serves one thread at a time.
package typealias Store = CatalogStore & RowStore & StateStore & ScrubStore & SearchStore

/// Reads and changes the schema, and answers the planner's questions about the data.
package protocol CatalogStore: AnyObject {
  /// The database and the names of its tables. No table is described yet.
  func catalog() throws -> Catalog

  func describe(_ table: TableName) throws -> TableCatalog

  /// Checks a policy's `when` without running it. `columns` are those that it must not read, by their table.
  func inspect(condition: String, on table: TableCatalog, protecting columns: [TableName: Set<String>]) throws
    -> ConditionVerdict

  /// Sizes up what is left to encrypt, in one scan.
  func measure(_ columns: [MeasuredColumn], in table: TableCatalog) throws -> TableMeasure

  /// `condition` is standard SQL. It reads the table itself, and no index.
  func hasRows(in table: TableCatalog, where condition: String) throws -> Bool

  /// Whether a condition in standard SQL, which names its own tables, is true.
  func holds(_ condition: String) throws -> Bool
  /// The statements that the server has seen the application run, where it keeps them.
  func recordedQueries() throws -> [String]
  /// How many groups of rows the unique `index` would reject once each column of `lookups` is normalized.
  func countCollisions(in table: TableCatalog, under index: TableIndex, lookups: [String: [BlindIndex.Normalization]])
    throws
    -> Int

  /// The keys of some rows whose values stand in the way of `edit`.
  func rowsObstructing(_ edit: SchemaEdit, in table: TableCatalog, key: WalkKey) throws -> [String]

  /// Turns edits into SQL for the schema as it is now, in the order in which they must be applied.
  func changes(for edits: [SchemaEdit], on table: TableCatalog) throws -> [SchemaChange]

  /// The same as statements that anyone can run in one transaction.
  func script(for edits: [SchemaEdit], on table: TableCatalog) throws -> [SchemaChange]
  /// Runs a change, and returns its edits with whatever their inverses will need.
  func apply(_ change: SchemaChange) throws -> [SchemaEdit]
  /// Runs a change's `followUp`, outside any transaction.
  func followUp(_ statements: [String]) throws

  /// Lets the transactions that `body` begins spill to disk, as a change that rewrites a table must.
  func withScratchSpace<Result>(_ body: () throws -> Result) throws -> Result
}

extension CatalogStore {
  /// Only a server puts work off.
  package func followUp(_ statements: [String]) throws {}

  /// A server has its own.
  package func withScratchSpace<Result>(_ body: () throws -> Result) throws -> Result { try body() }
}

/// Pages through rows and rewrites them.
package protocol RowStore: AnyObject {
  func rows(_ selection: RowSelection) throws -> any RowAccess

  /// Runs `body` so that all its reads see the database at one instant.
  func withConsistentRead(of tables: [TableName], _ body: () throws -> Void) throws

  /// Keeps every other writer out of `table` until the surrounding transaction ends.
  func lockExclusively(_ table: TableName) throws
  /// From now on, a transaction that keeps the application out for longer than this is undone, as `tooLong`.
  func limitLocks(to seconds: Double?)

  /// How many seconds the slowest replica is behind.
  func replicationLag() throws -> Double

  /// Another connection to the same database, or nil where a second writer would gain nothing.
  func sibling() throws -> (any Store)?
}

/// Keeps our records in the database that they describe.
package protocol StateStore: AnyObject {
  func hasState() throws -> Bool
  /// False for a role from which the state is kept, as an end user's.
  func mayReadState() throws -> Bool
  /// Lets row security hide rows from now on, where it would otherwise be an error.
  func obeyRowSecurity() throws
  func createState() throws
  func dropState() throws
  func records(in table: StateTable) throws -> [StateRecord]
  func hasRecord(named name: String, in table: StateTable) throws -> Bool
  func put(_ record: StateRecord) throws
  func removeRecord(named name: String, from table: StateTable) throws

  /// All or nothing, and durable when the outermost one returns.
  func transaction<Result>(_ body: () throws -> Result) throws -> Result

  /// Becomes the only runner on this database, until `close` or the death of the process. False if another is.
  func claimRunner() throws -> Bool
  func hasRunner() throws -> Bool

  /// Replaces a lost connection. The runner's claim was lost with it.
  func reconnect() throws
  func close()
}
