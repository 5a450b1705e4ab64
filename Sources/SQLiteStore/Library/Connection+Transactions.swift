import CSQLite
import StoreAPI
import Wording

extension Connection {
  enum Intent: String {
    case reading = "BEGIN"
    /// Takes the write lock at once: a reader that asks for it later can be refused with no wait.
    case writing = "BEGIN IMMEDIATE"
  }

  /// Inside another transaction, it is a savepoint.
  func transaction<Result>(for intent: Intent, _ body: () throws -> Result) throws -> Result {
    let outerDepth = depth
    try begin(for: intent)
    do {
      let result = try body()
      try commit()
      return result
    } catch {
      if depth > outerDepth { rollback() }
      throw error
    }
  }

  func begin(for intent: Intent) throws {
    try cached(depth == 0 ? intent.rawValue : "SAVEPOINT migrator").run()
    depth += 1
  }

  func commit() throws {
    try cached(depth == 1 ? "COMMIT" : "RELEASE migrator").run()
    depth -= 1
    if depth == 0 { try FaultInjection.step() }
  }

  func rollback() {
    depth -= 1
    cleanUp(depth == 0 ? "ROLLBACK" : "ROLLBACK TO migrator; RELEASE migrator")
  }

  /// For what must run even after an error, and must not hide that error.
  func cleanUp(_ sql: String) { sqlite3_exec(handle, sql, nil, nil, nil) }

  /// After a full disk SQLite may roll everything back by itself, and what followed would commit piece by piece.
  func checkTransactionIsAlive() throws {
    guard depth > 0, !isInTransaction else { return }
    throw StoreError(
      .other, "SQLite gave up the transaction after an error",
      hint: "check the disk's free space, and repeat the command")
  }
}
