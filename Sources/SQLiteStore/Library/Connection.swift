import CSQLite
import FieldCrypto
import StoreAPI
import Wording

/// Owns one SQLite connection. It serves one thread at a time.
final class Connection {
  /// The first release with `pragma_table_list`.
  private static let oldestLibrary: Int32 = 3_037_000

  private(set) var handle: OpaquePointer?
  /// How many transactions and savepoints we have open.
  var depth = 0
  private var statements: [String: Statement] = [:]

  /// Never creates a file. One that may not be written is opened for reading.
  init(path: String) throws {
    guard sqlite3_libversion_number() >= Self.oldestLibrary else {
      throw StoreError(
        .unusable, "SQLite \(String(cString: sqlite3_libversion())) is too old", hint: "install 3.37 or later")
    }
    try check(sqlite3_open_v2(path, &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nil))
    try set(SQLITE_DBCONFIG_DEFENSIVE, to: false)
    // VACUUM and ALTER TABLE parse the application's schema again, and it may hold "strings".
    try set(SQLITE_DBCONFIG_DQS_DDL, to: true)
    // Sorters and statement journals hold values.
    try execute("PRAGMA temp_store = MEMORY")
    // On macOS a plain sync stops at the drive's cache. Elsewhere this changes nothing.
    try execute("PRAGMA fullfsync = ON")
  }

  deinit { close() }

  func close() {
    statements = [:]
    sqlite3_close_v2(handle)
    handle = nil
  }

  var isReadOnly: Bool { sqlite3_db_readonly(handle, "main") == 1 }
  var changedRows: Int { Int(sqlite3_changes(handle)) }
  var longestValue: Int { Int(sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, -1)) }
  var isInTransaction: Bool { sqlite3_get_autocommit(handle) == 0 }

  func set(_ option: Int32, to isOn: Bool) throws {
    try check(migrator_sqlite3_db_config(handle, option, isOn ? 1 : 0))
  }

  func waitForLocks(upTo milliseconds: Int32) { sqlite3_busy_timeout(handle, milliseconds) }

  func checkpointWAL(every pages: Int32) { sqlite3_wal_autocheckpoint(handle, pages) }

  func check(_ status: Int32) throws {
    if status != SQLITE_OK { throw StoreError(status, String(cString: sqlite3_errmsg(handle))) }
  }

  /// A statement that is prepared once. Most pragmas act as they are prepared, so they must not come from here.
  func cached(_ sql: String) throws -> Statement {
    if let statement = statements[sql] { return statement }
    let statement = try Statement(sql, on: self)
    statements[sql] = statement
    return statement
  }

  func execute(_ sql: String, _ arguments: String...) throws {
    try Statement(sql, on: self).run(arguments.map(Value.init(text:)))
  }

  func rows<Row>(_ sql: String, _ arguments: String..., as read: (Statement) throws -> Row) throws -> [Row] {
    try Statement(sql, on: self).rows(arguments.map(Value.init(text:)), as: read)
  }

  /// The first column of the first row; 0 if there is none.
  func integer(_ sql: String) throws -> Int { try rows(sql) { $0.integer(0) }.first ?? 0 }

  func text(_ sql: String) throws -> String { try rows(sql) { $0.text(0) }.first ?? "" }

  /// The collation that a column was declared with.
  func collation(of column: String, in table: String) throws -> String {
    var name: UnsafePointer<CChar>?
    try check(sqlite3_table_column_metadata(handle, "main", table, column, nil, &name, nil, nil, nil))
    return name.map { String(cString: $0) } ?? "BINARY"
  }

  /// Replaces this database with one consistent copy of `source`.
  func copy(_ source: Connection) throws {
    guard let backup = sqlite3_backup_init(handle, "main", source.handle, "main") else {
      return try check(sqlite3_errcode(handle))
    }
    let status = sqlite3_backup_step(backup, -1)
    sqlite3_backup_finish(backup)
    if status != SQLITE_DONE { throw StoreError(status, String(cString: sqlite3_errstr(status))) }
  }
}
