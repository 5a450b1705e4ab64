import FieldCrypto
import StoreAPI

extension SQLiteStore: StateStore {
  package func mayReadState() -> Bool { true }

  package func obeyRowSecurity() {}

  package func hasState() throws -> Bool { try connection.hasTable(StateTable.meta.sqliteName) }

  package func createState() throws {
    for table in StateTable.allCases {
      try connection.execute(
        "CREATE TABLE \(table.sqliteName) (name text PRIMARY KEY, record text NOT NULL) WITHOUT ROWID")
    }
  }

  package func dropState() throws {
    for table in StateTable.allCases {
      try erasing(in: table) { try connection.execute("DROP TABLE IF EXISTS \(table.sqliteName)") }
    }
  }

  package func records(in table: StateTable) throws -> [StateRecord] {
    guard try hasState() else { return [] }
    return try connection.rows("SELECT name, record FROM \(table.sqliteName) ORDER BY name") {
      StateRecord(table: table, name: $0.text(0), json: $0.text(1))
    }
  }

  package func hasRecord(named name: String, in table: StateTable) throws -> Bool {
    try !connection.rows("SELECT 1 FROM \(table.sqliteName) WHERE name = ?", name) { _ in }.isEmpty
  }

  package func put(_ record: StateRecord) throws {
    try erasing(in: record.table) {
      try connection.cached("REPLACE INTO \(record.table.sqliteName) (name, record) VALUES (?, ?)")
        .run([Value(text: record.name), Value(text: record.json)])
    }
  }

  package func removeRecord(named name: String, from table: StateTable) throws {
    try erasing(in: table) { try connection.execute("DELETE FROM \(table.sqliteName) WHERE name = ?", name) }
  }

  package func transaction<Result>(_ body: () throws -> Result) throws -> Result {
    if connection.depth == 0 { try syncEveryCommit(true) }
    return try connection.transaction(for: .writing, body)
  }

  package func claimRunner() throws -> Bool { try runnerLock?.claim() ?? true }

  package func hasRunner() throws -> Bool { try runnerLock?.isHeld() ?? false }

  /// A connection to a file is never lost, so there is only what it held to give up.
  package func reconnect() throws {
    while connection.depth > 0 { connection.rollback() }
    runnerLock?.release()
  }

  package func close() {
    connection.close()
    runnerLock?.release()
  }
}

extension StateTable {
  var sqliteName: String { "migrator_\(rawValue)" }
}
