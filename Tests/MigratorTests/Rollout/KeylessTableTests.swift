import Testing

/// Tables with no key, or with none that stays as it is.
struct KeylessTableTests {
  private static let rows = "INSERT INTO t SELECT i % 3, 'hush' || i FROM \(Fixture.numbers(700));"
  private static let shapes: [(Engine, String)] = [
    (.sqlite, "CREATE TABLE t (kind integer, v text PRIMARY KEY);"),
    (.sqlite, "CREATE TABLE t (kind integer, v text, PRIMARY KEY (kind, v)) WITHOUT ROWID;"),
    (.postgres, "CREATE TABLE t (kind integer, v varchar(20) PRIMARY KEY);"),
    (.postgres, "CREATE TABLE t (kind integer NOT NULL, v text NOT NULL, UNIQUE (kind, v)) WITH (fillfactor = 40);"),
    (.postgres, "CREATE TABLE t (kind integer, v text);"),
    (
      .postgres,
      """
      CREATE TABLE t (kind integer, v text) PARTITION BY LIST (kind);
      CREATE TABLE t0 PARTITION OF t FOR VALUES IN (0); CREATE TABLE t1 PARTITION OF t DEFAULT;
      """
    ),
  ]

  @Test(arguments: shapes)
  func theyGoThroughEveryCommand(_ engine: Engine, table: String) throws {
    let app = try Workspace(engine, table + Self.rows, policy: "t: {fields: [v: {lookup: {}}]}")
    let before = try app.dump()
    try app.migrator("run --dry-run")
    try app.migrator("run --max-batches 2", exits: 4, saying: "stopped")
    #expect(try (1..<700).contains(app.dump().sealed))
    #expect(try !app.dump(.withState).lines.contains { $0.contains("68757368") }, "a checkpoint holds a value")
    try app.migrator("run --jobs 2")
    let verified = try app.migrator("verify")
    #expect(verified.json["counts"]["sealed"] == 700)
    #expect(verified.warnings == [])
    try app.folder.write(Fixture.otherKey, to: "new.key")
    #expect(try app.migrator("rotate --new-key-file new.key").json["counts"]["rotated"] == 700)
    try app.migrator("rollback --key-file new.key")
    try app.expectDump(before)
  }

  @Test func aRowWhoseKeyIsAFieldIsNotNamedByIt() throws {
    let app = try Workspace(
      .sqlite, Self.shapes[1].1 + Self.rows, policy: "t: {guard: false, fields: [v: {lookup: {}}]}")
    try app.migrator("run")
    try app.execute("INSERT INTO t (kind, v) VALUES (1, 'hush late')")
    #expect(
      try app.migrator("verify", exits: 1, saying: "plaintext").problems == [
        "plaintext v (not shown: its key is a field)"
      ])
  }

  @Test(arguments: Engine.allCases)
  func theEndsOfAForeignKeyStayBlocked(_ engine: Engine) throws {
    let schema = "CREATE TABLE t (v text PRIMARY KEY); CREATE TABLE child (id integer PRIMARY KEY, v text REFERENCES t)"
    let app = try Workspace(engine, schema, policy: "t: {fields: [v: {lookup: {}}]}")
    #expect(try app.migrator("run", exits: 3, saying: "foreign key").blockers == ["foreign_key"])
  }

  @Test func rowsThatTheApplicationMovesAreNotMissed() throws {
    let app = try Workspace(.postgres, Self.shapes[4].1 + Self.rows, policy: "t: {fields: [v]}")
    let run = try app.start("run --batch-size 10 --max-rate 2000")
    for round in 0..<60 { try app.execute("UPDATE t SET kind = kind WHERE kind = \(round % 3)") }
    try run.finish(exits: 0, saying: nil)
    #expect(try app.dump().sealed == 700)
  }
}
