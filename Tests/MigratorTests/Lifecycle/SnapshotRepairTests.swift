import Testing

/// `--restore-damaged` gives a value back to its own row, and to no row that has since taken its key.
struct SnapshotRepairTests {
  private static let restore = "rollback --restore-damaged"

  private func migrated(_ engine: Engine, key: String = "integer PRIMARY KEY", extra: String = "") throws -> Workspace {
    let sql = """
      CREATE TABLE t (id \(key), v text, login text);
      INSERT INTO t (id, v) SELECT i, 'hush secret ' || i FROM \(Fixture.numbers(10)); \(extra)
      """
    let app = try Workspace(engine, sql, policy: "t: {fields: [v]}")
    try app.migrator("run")
    return app
  }

  private func replace(_ id: Int, in app: Workspace, keeping length: Int, login: String = "NULL") throws {
    let damaged = try Fixture.sealed("hush, a newcomer's", for: "t.v").prefix(length)
    try app.execute("DELETE FROM t WHERE id = \(id); INSERT INTO t VALUES (\(id), '\(damaged)', \(login), 1)")
  }

  private func expectLeft(_ row: String, in app: Workspace, because reason: String) throws {
    let output = try app.migrator(Self.restore, exits: 1)
    #expect(output.problems == ["damaged v \(row)"])
    #expect(output.events("warning").contains { $0["message"].text.contains(reason) }, "\(output)")
  }

  @Test(arguments: Engine.allCases)
  func theHighestKeyMayHaveBeenReused(_ engine: Engine) throws {
    let app = try migrated(engine)
    try replace(10, in: app, keeping: 70)
    try expectLeft("10", in: app, because: "may have been reused")
    try app.execute("UPDATE t SET v = NULL WHERE id = 10")
    try app.migrator("rollback")
  }

  @Test(arguments: Engine.allCases)
  func aKeyGivenByHandIsFoundOutByTheRemnantOrTheOtherColumns(_ engine: Engine) throws {
    let app = try migrated(engine, extra: "UPDATE t SET login = 'user' || id")
    try replace(4, in: app, keeping: 110, login: "'user4'")
    try expectLeft("4", in: app, because: "of another value")
    try replace(4, in: app, keeping: 70, login: "'newcomer'")
    try expectLeft("4", in: app, because: "other columns are not the snapshot's")
  }

  @Test(arguments: Engine.allCases, ["substr(v, 1, 115)", #"replace(v, '"ct":"', '"ct":"AAAA')"#])
  func aRemnantOfTheSnapshotsValueIsEnough(_ engine: Engine, damage: String) throws {
    let app = try migrated(engine)
    try app.execute("UPDATE t SET v = \(damage), login = 'changed' WHERE id = 10")
    #expect(try app.migrator(Self.restore).problems == ["restored v 10"])
    #expect(try app.text("SELECT v FROM t WHERE id = 10") == "hush secret 10")
  }

  @Test(arguments: Engine.allCases)
  func aSurvivorAboveACounterOrATellingColumnShowsTheRow(_ engine: Engine) throws {
    let counted = engine.either(sqlite: "integer PRIMARY KEY AUTOINCREMENT", postgres: "serial PRIMARY KEY")
    let cases = [
      (try migrated(engine), 9), (try migrated(engine, key: counted), 10),
      (try migrated(engine, extra: "UPDATE t SET login = 'long login ' || id"), 10),
    ]
    for (app, id) in cases {
      try app.execute("UPDATE t SET v = substr(v, 1, 70) WHERE id = \(id)")
      #expect(try app.migrator(Self.restore).problems == ["restored v \(id)"])
    }
  }

  @Test(arguments: [("bob", false), ("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", true)])
  func onlyAUUIDIsNeverGivenTwice(key: String, isRestored: Bool) throws {
    let sql = "CREATE TABLE t (id text PRIMARY KEY, v text); INSERT INTO t VALUES ('\(key)', 'hush')"
    let app = try Workspace(.sqlite, sql, policy: "t: {fields: [v]}")
    try app.migrator("run")
    try app.execute("UPDATE t SET v = substr(v, 1, 70)")
    guard isRestored else { return try expectLeft(key, in: app, because: "may have been reused") }
    #expect(try app.migrator(Self.restore).problems == ["restored v \(key)"])
  }

  @Test func aRowOfAnotherOwnerGetsNothing() throws {
    let sql = "CREATE TABLE t (id integer PRIMARY KEY, who integer, v text);"
    let app = try Workspace(
      .sqlite, sql + "INSERT INTO t SELECT i, i, 'hush secret ' || i FROM \(Fixture.numbers(10))",
      policy: "t: {key_per: who, fields: [v]}")
    try app.migrator("run")
    try app.execute("UPDATE t SET who = 2, v = substr(v, 1, 70) WHERE id = 1")
    try expectLeft("1", in: app, because: "another owner")
  }
}
