import CSQLite
import Dispatch
import StoreAPI

/// A SQLite file, or a copy of it in memory.
package final class SQLiteStore {
  /// Short, because a writer that waits for readers keeps new ones out. The engine tries again.
  private static let lockTimeoutMilliseconds: Int32 = 250
  private static let scratchTurn = DispatchSemaphore(value: 1)

  let file: DatabaseFile
  let connection: Connection
  let isInMemory: Bool
  let runnerLock: RunnerLock?
  let turns = Turns()
  private var syncsEveryCommit: Bool?

  package init(path: String, access: StoreAccess) throws {
    file = try DatabaseFile(path)
    (connection, isInMemory) = try file.connect(for: access)
    runnerLock = isInMemory ? nil : RunnerLock(for: file)
    connection.waitForLocks(upTo: Self.lockTimeoutMilliseconds)
    try connection.set(SQLITE_DBCONFIG_ENABLE_TRIGGER, to: false)
    try connection.set(SQLITE_DBCONFIG_ENABLE_FKEY, to: false)
    // Otherwise a misspelled "column" is a string.
    try connection.set(SQLITE_DBCONFIG_DQS_DML, to: false)
    if access == .reading || access == .planning { try connection.execute("PRAGMA query_only = ON") }
  }

  func isInWALMode() throws -> Bool { try connection.text("PRAGMA journal_mode") == "wal" }

  /// Only in WAL mode may a commit skip the wait for the disk: there a power cut loses it, and corrupts nothing.
  func syncEveryCommit(_ isWanted: Bool) throws {
    guard isWanted != syncsEveryCommit else { return }
    try connection.execute("PRAGMA synchronous = \(isWanted ? "FULL" : "NORMAL")")
    syncsEveryCommit = isWanted
  }

  /// VACUUM and DROP COLUMN need scratch space the size of what they rewrite, which memory cannot give. SQLite unlinks
  /// that file as it opens it. Beside the database, its pages reach no disk that does not hold them already.
  package func withScratchSpace<Result>(_ body: () throws -> Result) throws -> Result {
    if isInMemory { return try body() }
    // This setting belongs to the process, so one store has it at a time, and puts it back.
    Self.scratchTurn.wait()
    defer { Self.scratchTurn.signal() }
    let earlier = try connection.text("PRAGMA temp_store_directory")
    defer {
      connection.cleanUp("PRAGMA temp_store = MEMORY; PRAGMA temp_store_directory = \(SQLText.literal(earlier))")
    }
    try connection.execute("PRAGMA temp_store_directory = \(SQLText.literal(file.folder))")
    try connection.execute("PRAGMA temp_store = FILE")
    return try body()
  }
}
