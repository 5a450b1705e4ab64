import Testing

/// Each test has a server of its own, since a scrub waits for every database and the search reads every file.
struct PostgresResidueTests {
  private static let copies = """
    CREATE STATISTICS pairs (mcv) ON id, v FROM t;
    CREATE MATERIALIZED VIEW m AS SELECT v FROM t; ANALYZE;
    """
  private static let inStatistics = "SELECT count(*) FROM pg_stats s WHERE s::text LIKE '%hush-%'"

  private func markedFiles(on server: PostgresServer) throws -> [String] {
    try server.connect().execute("CHECKPOINT")
    return try Markers.files(under: server.dataFolder + "/base")
  }

  private func server(_ settings: String...) throws -> PostgresServer {
    try PostgresServer(settings: ["autovacuum = off", "max_prepared_transactions = 2"] + settings)
  }

  @Test(arguments: ["run --max-lock 1m", "run --scrub", "finalize --yes --max-lock 1m"])
  func oldPlaintextIsAnnouncedUntilAScrubRemovesIt(command: String) throws {
    let server = try server()
    let others = """
      CREATE TABLE emptied AS SELECT * FROM t; ALTER TABLE emptied ADD PRIMARY KEY (id);
      CREATE TABLE muted AS SELECT * FROM t; ALTER TABLE muted ADD PRIMARY KEY (id);
      CREATE TABLE parent (id int PRIMARY KEY, v text) PARTITION BY HASH (id);
      CREATE TABLE leaf PARTITION OF parent FOR VALUES WITH (MODULUS 1, REMAINDER 0); INSERT INTO parent TABLE t;
      ANALYZE; DELETE FROM emptied; ALTER TABLE muted ALTER v SET STATISTICS 0
      """
    let policy = ["t", "emptied", "muted", "parent"].map { "\($0): {fields: [v]}" }.joined(separator: ", ")
    let app = try Workspace(.postgres, Markers.table() + Self.copies + others, policy: policy, on: server)
    #expect(try app.migrator("run --no-scrub").warnings.contains("plaintext_remains"))
    #expect(try app.migrator("status").warnings == ["plaintext_remains"])
    #expect(try markedFiles(on: server) != [])
    #expect(try app.int(Self.inStatistics) > 0)

    #expect(try app.migrator(command).warnings.contains("scrub_incomplete") == false)
    #expect(try Markers.files(under: server.dataFolder + "/base") == [])
    #expect(try Markers.files(under: app.folder.path) == [])
    #expect(try app.int(Self.inStatistics) == 0)
    #expect(try app.migrator("status").warnings == [])
  }

  @Test(arguments: ["transaction", "prepared transaction", "slot"])
  func whatWouldKeepOldRowsAliveIsWaitedOut(obstacle: String) throws {
    let server = try server("wal_level = logical")
    let app = try Workspace(.postgres, Markers.table() + "ANALYZE", policy: Markers.policy, on: server)
    let elsewhere = try server.connect()
    let (begin, end) = try #require(
      [
        "transaction": ("BEGIN; SELECT pg_current_xact_id()", "COMMIT"),
        "prepared transaction": ("BEGIN; SELECT pg_current_xact_id(); PREPARE TRANSACTION 'p'", "COMMIT PREPARED 'p'"),
        "slot": ("SELECT pg_create_logical_replication_slot('s', 'pgoutput')", "SELECT pg_drop_replication_slot('s')"),
      ][obstacle])
    try elsewhere.execute(begin)
    #expect(try app.migrator("run --max-wait 0.2", exits: 4).json["message"].text.contains(obstacle))
    #expect(try app.migrator("status").warnings == ["plaintext_remains"])
    try elsewhere.execute(end)
    try app.migrator("run --scrub")
    #expect(try markedFiles(on: server) == [])
  }

  @Test func finalizeSaysWhatIsOutOfReach() throws {
    let app = try Workspace(.postgres, on: server())
    try app.migrator("run")
    let hint = try app.migrator("finalize --yes").json["hint"].text
    #expect(hint.contains("backups") && hint.contains("replicas"))
  }

  @Test func theServerLogGetsNoPlaintextInEitherDirection() throws {
    let server = try server()
    let app = try Workspace(
      .postgres, Markers.table(rows: 40) + "ALTER TABLE t ALTER v TYPE varchar(40)",
      policy: "t: {guard: true, fields: {v: {lookup: {}}}}", on: server)
    try app.execute(
      "ALTER DATABASE \(app.name) SET log_statement = 'all'; ALTER DATABASE \(app.name) SET log_parameter_max_length_on_error = -1"
    )
    for command in ["run --dry-run", "run", "verify", "rollback"] { try app.migrator(command) }
    let log = try server.log()
    #expect(log.contains("UPDATE"))
    #expect(log.split(separator: "\n").filter { $0.contains(Fixture.secret) }.prefix(3) == [])
    try app.execute("SELECT 'hush'")
    #expect(try server.log().contains(Fixture.secret))
  }

  @Test func aRefusedRowIsNamedWithoutTheServersDetail() throws {
    let app = try Workspace(.postgres)
    try app.migrator("run")
    let duplicate = try Fixture.sealed("hush name 1", for: "customers.name")
    try app.execute("UPDATE customers SET name = '\(duplicate)' WHERE id = 7; CREATE UNIQUE INDEX ON customers (name)")
    let rollback = try app.migrator("rollback", exits: 1)
    #expect(rollback.json["problems"].each("row") == ["7"] && !rollback.standardOutput.contains("already exists"))
    #expect(try app.dump().sealed == 2)
  }
}
