import Testing

/// A rollback gives a value back as it was sealed, or names its row.
struct ReturningValueTests {
  private static let table = "CREATE TABLE t (id integer PRIMARY KEY, v integer); INSERT INTO t VALUES (1, 5), (2, 6);"

  @Test(arguments: Engine.allCases, ["v", "sealed"])
  func textThatItsColumnWouldChangeIsRefused(_ engine: Engine, stored: String) throws {
    let app = try Workspace(engine, Self.table, policy: "t: {fields: {v: {\(stored == "v" ? "" : "into: sealed")}}}")
    try app.migrator("run")
    func seal(_ text: String) throws {
      try app.execute("UPDATE t SET v = NULL WHERE id = 2")
      try app.execute("UPDATE t SET \(stored) = '\(Fixture.sealed(text, for: "t.v"))' WHERE id = 2")
    }
    try seal("007")
    let refused = try app.migrator("rollback --prefer ciphertext", exits: 1)
    #expect(refused.json["problems"].each("row") == ["2"] || refused.standardOutput.contains("integer: row 2"))
    #expect(try app.int("SELECT count(*) FROM t WHERE CAST(v AS text) = '7'") == 0)
    if engine == .postgres && stored == "v" {
      try app.execute("UPDATE t SET v = '7' WHERE id = 2")
    } else {
      try seal("7")
    }
    try app.migrator("rollback --prefer ciphertext")
    #expect(try app.lines("SELECT v FROM t ORDER BY id") == ["5", "7"])
  }

  @Test func twoTextsOfOneValueStayOutOfTheServersLog() throws {
    let server = try PostgresServer()
    let app = try Workspace(
      .postgres, "CREATE TABLE t (id integer PRIMARY KEY, v numeric(8, 1) UNIQUE); INSERT INTO t VALUES (1, 98765.4)",
      policy: "t: {guard: false, fields: {v: {lookup: {}}}}", on: server)
    try app.migrator("run")
    try app.execute("INSERT INTO t (id, v) VALUES (2, '\(Fixture.sealed("98765.40", for: "t.v"))')")
    #expect(try app.migrator("rollback", exits: 1).warnings.contains("schema_not_restored"))
    #expect(try server.log().contains("t_v_key") && !server.log().contains("98765.4"))
  }

  @Test(arguments: [
    "v integer", "v varchar(3)", "v text CHECK (length(v) < 3)", "v text, UNIQUE (v) DEFERRABLE INITIALLY DEFERRED",
  ])
  func aRefusedRowStaysOutOfTheServersLog(column: String) throws {
    let server = try PostgresServer()
    let app = try Workspace(
      .postgres, "CREATE TABLE t (id integer PRIMARY KEY, \(column)); INSERT INTO t VALUES (1, '5'), (2, '6')",
      policy: "t: {fields: {v: {into: sealed, lookup: {}}}}", on: server)
    try app.migrator("run")
    try app.execute("UPDATE t SET v = NULL, sealed = '\(Fixture.sealed("hush again", for: "t.v"))'")
    let problems = try app.migrator("rollback --prefer ciphertext", exits: 1).json["problems"]
    #expect(problems.each("kind").contains("rejected") && problems.each("row").contains("2"))
    #expect(try !server.log().contains(Fixture.secret))
  }
}
