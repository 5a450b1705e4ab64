import FieldCrypto
import Foundation
import Testing

struct LiveApplicationTests {
  /// A table that needs no change of schema, so that a held row lock is met by a batch and not by an ALTER.
  private static func prepared(_ rows: Int) -> String {
    """
    CREATE TABLE customers (id integer PRIMARY KEY, email text, encryption_version integer NOT NULL DEFAULT 0);
    INSERT INTO customers (id, email) SELECT i, 'hush' || i || '@example.com' FROM \(Fixture.numbers(rows));
    """
  }

  private static let policy = "customers: {fields: [email]}"

  private func emails(in app: Workspace) throws -> [String] {
    let format = try Fixture.format(nil)
    return try app.query("SELECT id, email FROM customers ORDER BY id").values.map { row in
      try row.compactMap(\.self).map { try (format.opened($0) ?? $0).text }.joined(separator: "|")
    }
  }

  private func awaitLockWait(in app: Workspace) throws {
    let waiting =
      "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
    try waitUntil("a session waits for a lock") { try app.int(waiting) > 0 }
  }

  @Test(arguments: [
    (Engine.sqlite, "PRAGMA journal_mode = WAL;", 1), (.sqlite, "", 1), (.postgres, "", 1), (.postgres, "", 3),
  ])
  func noAcknowledgedWriteIsLost(engine: Engine, setting: String, jobs: Int) throws {
    let app = try Workspace(engine, setting + Self.prepared(600), policy: Self.policy)
    let writer = try Writer(app, rows: 600)
    defer { _ = try? writer.stop() }
    for command in ["run", "rollback"] {
      let running = try app.start("\(command) --batch-size 25 --max-rate 2000 --jobs \(jobs)")
      try running.awaitEvent("batch")
      let writes = writer.writes
      let output = try running.finish(exits: nil)
      #expect(output.status == 0 || (command == "run" && output.status == 4), "\(output)")
      #expect(writer.writes > writes)
    }
    let expected = try writer.stop()
    #expect(try app.dump().sealed == 0)
    #expect(try Set(emails(in: app)).symmetricDifference(expected) == [])
  }

  @Test(arguments: Engine.allCases)
  func aWriteThatCommitsWhileABatchWaitsIsKept(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.prepared(20), policy: Self.policy)
    try app.migrator("run --batch-size 5 --max-batches 1", exits: 4, saying: "--max-batches was reached")
    let holder = try app.connect()
    try holder.execute(
      """
      BEGIN; UPDATE customers SET email = 'hush@newer' WHERE id = 7;
      UPDATE customers SET id = 18000 WHERE id = 8; DELETE FROM customers WHERE id = 9
      """)
    let running = try app.start("run --batch-size 5")
    if engine == .postgres { try awaitLockWait(in: app) } else { try running.awaitEvent("throttled") }
    try holder.execute("COMMIT")
    try running.finish()
    let kept = (1...20).filter { $0 != 8 && $0 != 9 }.map { $0 == 7 ? "7|hush@newer" : "\($0)|hush\($0)@example.com" }
    #expect(try emails(in: app) == kept + ["18000|hush8@example.com"])
    #expect(try app.dump().sealed == 19)
  }

  @Test(arguments: Engine.allCases)
  func rowsInsertedBehindTheCursorAndPastItsEndAreSwept(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.prepared(20), policy: Self.policy)
    try app.migrator("run --batch-size 5 --max-batches 2", exits: 4, saying: "--max-batches was reached")
    try app.execute("INSERT INTO customers (id, email) VALUES (-1, 'hush@behind'), (500, 'hush@beyond')")
    try app.migrator("run")
    #expect(try app.dump().sealed == 22)
  }

  @Test func aWaitingAlterLetsReadersThrough() throws {
    let app = try Workspace(.postgres)
    let holder = try app.connect()
    try holder.execute("BEGIN; SELECT count(*) FROM customers")
    let running = try app.start("run")
    try awaitLockWait(in: app)
    #expect(try app.int("SET statement_timeout = '30s'; SELECT count(*) FROM customers") == 20)
    try running.awaitEvent("throttled") { $0["reason"] == "lock" }
    try holder.execute("COMMIT")
    try running.finish()
  }

  @Test(arguments: Engine.allCases)
  func aLockThatIsNeverGrantedIsGivenUpOn(_ engine: Engine) throws {
    let app = try Workspace(engine)
    let before = try app.dump()
    let holder = try app.lock("customers")
    #expect(try app.migrator("run --max-wait 0.2", exits: 1).json["hint"].text.contains("--max-wait"))
    try holder.execute("COMMIT")
    try app.expectDump(before)
    try app.expectRoundTrip(sealing: 40)
  }

  @Test func aBatchStepsOutOfADeadlockAndIsRetried() throws {
    let app = try Workspace(.postgres, Self.prepared(20), policy: Self.policy)
    let holder = try app.connect()
    try holder.execute("SET deadlock_timeout = '60s'; BEGIN; UPDATE customers SET email = 'hush@last' WHERE id = 20")
    try app.execute("ALTER DATABASE \(app.name) SET deadlock_timeout = '100ms'")
    let running = try app.start("run")
    try awaitLockWait(in: app)
    try holder.execute("UPDATE customers SET email = 'hush@first' WHERE id = 1; COMMIT")
    try running.finish()
    let emails = try emails(in: app)
    #expect(emails.first == "1|hush@first" && emails.last == "20|hush@last")
  }

  @Test func aSnapshotTakenDuringARewriteHasEveryRow() throws {
    let other = "CREATE TABLE other (id int PRIMARY KEY, v text, n int); INSERT INTO other VALUES (1, 'hush', 1)"
    let app = try Workspace(.postgres, Self.prepared(20) + other, policy: Self.policy + ", other: {fields: [v]}")
    try app.withStore(for: .reading) { store in
      let (first, second) = try (app.selection(of: "customers", in: store), app.selection(of: "other", in: store))
      try store.withConsistentRead(of: [first.table.name, second.table.name]) {
        let count = try store.rows(first).count()
        #expect(count == 20)
        let error = #expect(throws: SQLError.self) {
          try app.execute("SET lock_timeout = '50ms'; ALTER TABLE other ALTER n TYPE bigint")
        }
        #expect(error?.message.contains("lock timeout") == true)
        #expect(try store.rows(second).count() == 1)
      }
    }
  }

  @Test func rowsThatAreOnlyInTheWriteAheadLogAreSeen() throws {
    let app = try Workspace(.sqlite, "PRAGMA journal_mode = WAL;" + Self.prepared(5), policy: Self.policy)
    let open = try app.connect()
    try open.execute("PRAGMA wal_autocheckpoint = 0; INSERT INTO customers (id, email) VALUES (6, 'hush@wal')")
    #expect(try app.migrator("run --dry-run").json["counts"]["encrypted"] == 6)
    #expect(try app.migrator("run").json["counts"]["encrypted"] == 6)
    #expect(try app.migrator("status").json["migrations"][0]["snapshot"]["rows"] == 6)
    #expect(try open.text("PRAGMA integrity_check") == "ok")
  }
}
