import Foundation
import Testing

struct ScrubLockTests {
  /// While `brake` has a row, each call from a rewrite or a refresh lasts for an hour.
  private static let slow = """
    CREATE TABLE brake (is_on boolean);
    CREATE FUNCTION slow(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$BEGIN
      IF current_query() ~ '^(VACUUM|REFRESH)' AND EXISTS (SELECT FROM public.brake) THEN PERFORM pg_sleep(3600); END IF;
      RETURN $1; END$$;
    """
  private static let slowIndex = "CREATE INDEX ON t (slow(id));"
  private static let brake = "INSERT INTO brake VALUES (true)"
  private static let sleepers = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND query ~ '^VAC'"

  private func app(_ sql: String, policy: String = Markers.policy) throws -> Workspace {
    try Workspace(scrubbing: Markers.table(rows: 60) + Self.slow + sql + Self.brake, policy: policy)
  }

  @Test(arguments: [slowIndex, "CREATE MATERIALIZED VIEW m AS SELECT slow(id), v FROM t;"], [false, true])
  func aLockEndsAtTheLimitAndTheScrubStaysOwed(sql: String, isPooled: Bool) throws {
    let app = try app(sql)
    let pool = try isPooled ? PgBouncer(before: #require(app.server)) : nil
    defer { withExtendedLifetime(pool) {} }
    let url = pool?.url(database: app.name) ?? app.location
    app.environment["MIGRATOR_DATABASE"] = url
    let stopped = try app.migrator("run --max-lock 0.5", exits: 4)
    #expect(stopped.json["message"].text.contains("locked for more than 0.5 s"))
    for way in ["--max-lock", "--scrub", "--no-scrub"] { #expect(stopped.json["hint"].text.contains(way)) }
    #expect(try app.migrator("status").warnings == ["plaintext_remains"])

    let clients = try (0..<PgBouncer.poolSize).map { _ in try PostgresConnection(url: url) }
    let timeouts = "BEGIN; SELECT current_setting('statement_timeout'), current_setting('lock_timeout')"
    #expect(try Set(clients.map { try $0.text(timeouts) }) == ["0|0"])
    for client in clients { try client.execute("COMMIT") }

    try app.migrator("run --no-scrub")
    try app.execute("DELETE FROM brake")
    try app.migrator("run --scrub --max-lock 0.001")
    #expect(try app.residue() == [])
  }

  @Test func onlyTheTableThatDoesNotFitStaysOwedAndARewriteByHandCounts() throws {
    let other = "CREATE TABLE u (id int PRIMARY KEY, v text); INSERT INTO u TABLE t;"
    let app = try app(Self.slowIndex + other, policy: Markers.policy + ", u: {fields: [v]}")
    let stopped = try app.migrator("run", exits: 4)
    #expect(try app.migrator("status").json["tables"].items.map { $0["is_scrubbed"] } == [false, true])
    try app.execute("DELETE FROM brake")
    try app.vacuum(asIn: stopped)
    try app.execute(Self.brake)
    try app.migrator("run")
    #expect(try app.residue() == [])
    #expect(try !app.migrator("run").phases.contains("scrub"))
  }

  @Test(arguments: ["rotate --new-key-file new.key", "finalize --yes"])
  func everyCommandThatScrubsStopsUnlessToldNotTo(command: String) throws {
    let app = try app(Self.slowIndex)
    try app.migrator("run --no-scrub")
    try app.migrator("keygen --out new.key")
    #expect(try app.migrator("\(command) --max-lock 0.5", exits: 4).json["hint"].text.contains("VACUUM FULL"))
    #expect(try !app.migrator("\(command) --no-scrub").phases.contains("scrub"))
    #expect(try app.migrator("status").warnings.contains("plaintext_remains"))
  }

  @Test func aRunFinishesTheScrubOfReplacedOwnersKeys() throws {
    let app = try Workspace.finalizedJournal(.postgres)
    try app.migrator("keygen --out new.key")
    try app.migrator("rotate --new-key-file new.key --no-scrub")
    let file = "SELECT pg_relation_filenode('user_keys')"
    let before = try app.text(file)
    try app.migrator("run --key-file new.key --max-lock 1m")
    #expect(try app.text(file) != before)
  }

  @Test(arguments: [SIGINT, SIGKILL], [false, true])
  func aProcessThatLeavesAtOnceLeavesNoQueryRunning(signal: Int32, isPooled: Bool) throws {
    let app = try app(Self.slowIndex)
    let pool = try isPooled ? PgBouncer(before: #require(app.server)) : nil
    defer { withExtendedLifetime(pool) {} }
    app.environment["MIGRATOR_DATABASE"] = pool?.url(database: app.name) ?? app.location
    let run = try app.start("run --scrub")
    try waitUntil("the rewrite begins") { try app.int(Self.sleepers) == 1 }
    try waitUntil("the process ends") {
      run.process.send(signal)
      return !run.process.isRunning
    }
    try run.finish(exits: signal == SIGINT ? 4 : 128 + SIGKILL)
    try waitUntil("the rewrite ends") { try app.int(Self.sleepers) == 0 }
    if signal == SIGINT { #expect(try app.server?.log().contains("due to user request") == true) }
  }
}
