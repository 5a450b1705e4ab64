import Testing

/// The places besides its own rows where Postgres keeps a table's values.
struct PostgresCopyTests {
  private static let copies = [
    """
    CREATE MATERIALIZED VIEW m AS TABLE t; CREATE INDEX e ON m (left(v, 40)); ANALYZE;
    ALTER INDEX e ALTER 1 SET STATISTICS 0
    """,
    "ANALYZE; ALTER TABLE t ALTER v SET STATISTICS 0",
    "CREATE STATISTICS s ON (left(v, 40)), id FROM t; ANALYZE; ALTER STATISTICS s SET STATISTICS 0",
    "ALTER TABLE t ADD gone text; UPDATE t SET gone = v; ANALYZE; ALTER TABLE t DROP gone",
    """
    CREATE TABLE top (id int, v text); ALTER TABLE t INHERIT top; CREATE MATERIALIZED VIEW m AS TABLE top; ANALYZE
    """,
    """
    CREATE VIEW a AS TABLE t; CREATE MATERIALIZED VIEW b AS TABLE a; CREATE VIEW c AS TABLE b;
    CREATE MATERIALIZED VIEW d AS TABLE t UNION ALL TABLE c; CREATE INDEX ON d (left(v, 40)); ANALYZE
    """,
    """
    CREATE FUNCTION inner_rows() RETURNS SETOF text LANGUAGE sql AS 'SELECT v FROM public.t';
    CREATE FUNCTION outer_rows() RETURNS SETOF text LANGUAGE sql AS 'SELECT public.inner_rows()';
    CREATE MATERIALIZED VIEW m AS SELECT outer_rows(); ANALYZE
    """,
  ]

  /// ANALYZE finds nothing to put in the place of these samples.
  private static let staleSamples = [
    "ANALYZE; DELETE FROM t",
    """
    CREATE MATERIALIZED VIEW p AS TABLE t; CREATE INDEX ON p (left(v, 40)) WHERE id < 100; ANALYZE;
    DELETE FROM t WHERE id < 100
    """,
    "CREATE MATERIALIZED VIEW m AS TABLE t; ANALYZE; REFRESH MATERIALIZED VIEW m WITH NO DATA",
    "CREATE TABLE heir () INHERITS (t); ANALYZE; DROP TABLE heir",
  ]

  @Test(arguments: copies)
  func theDatabasesOwnerLeavesNoCopy(sql: String) throws {
    let app = try Workspace(scrubbing: Markers.table() + sql, owner: .ordinaryRole)
    #expect(try app.residue() != [])
    try app.migrator("run --max-lock 1m")
    #expect(try app.residue() == [])
  }

  @Test(arguments: staleSamples)
  func samplesThatOnlyASuperuserCanRemoveStopTheRunUntilOneHas(sql: String) throws {
    let app = try Workspace(scrubbing: Markers.table() + sql, owner: .ordinaryRole)
    let stopped = try app.migrator("run --max-lock 1m", exits: 4)
    #expect(stopped.json["message"].text.contains("pg_stats keeps old samples"))
    let remedy = try #require(stopped.json["hint"].text.firstMatch(of: /as a superuser: (.*); then repeat/)).1
    try app.connectAsSuperuser().execute(String(remedy))
    try app.migrator("run --max-lock 1m")
    #expect(try app.residue() == [])
  }

  @Test func anIndexOnTheEmptiedSideOfATwinKeepsNothing() throws {
    let sql = Markers.table() + "CREATE INDEX ON t (left(v, 40)); ANALYZE"
    let app = try Workspace(scrubbing: sql, policy: "t: {fields: {v: {into: sealed}}}", owner: .ordinaryRole)
    for command in ["run", "finalize --yes"] { try app.migrator("\(command) --max-lock 1m") }
    #expect(try app.residue() == [])
  }

  @Test func aSuperuserRemovesThemItself() throws {
    let app = try Workspace(scrubbing: Markers.table() + Self.staleSamples.dropFirst().joined(separator: ";"))
    try app.migrator("run --max-lock 1m")
    #expect(try app.residue() == [])
  }

  @Test func aTablesOwnerNeedsNoHelpIfItWasNeverSampled() throws {
    let app = try Workspace(scrubbing: Markers.table(), owner: .ordinaryRole)
    try app.disownDatabase()
    for command in ["run", "finalize --yes"] { try app.migrator("\(command) --max-lock 1m") }
    #expect(try app.residue() == [])
  }

  @Test(arguments: ["run", "finalize --yes"])
  func aTablesOwnerIsStoppedUntilTheStatisticsAreRewritten(command: String) throws {
    let app = try Workspace(scrubbing: Markers.table() + "ANALYZE", owner: .ordinaryRole)
    try app.disownDatabase()
    try app.migrator("run --no-scrub")
    let line = "\(command) --max-lock 1m"
    #expect(try app.migrator(line, exits: 4).json["message"].text.contains("pg_statistic"))
    // It frees the old rows' space, and leaves their bytes.
    try app.connectAsSuperuser().execute("VACUUM FREEZE")
    try app.vacuum(asIn: app.migrator(line, exits: 4, saying: "the scrub could not finish"))
    try app.migrator(line)
    #expect(try app.residue() == [])
  }

  @Test func aRewriteByHandDoesNotCoverLaterPlaintext() throws {
    let app = try Workspace(scrubbing: Markers.table() + "ANALYZE", owner: .ordinaryRole)
    try app.disownDatabase()
    try app.vacuum(asIn: app.migrator("run --max-lock 1m", exits: 4, saying: "the scrub could not finish"))
    try app.execute("UPDATE t SET v = '\(Fixture.secret)-0123456789'; ANALYZE t")
    try app.migrator("run --no-scrub")
    try app.vacuum(asIn: app.migrator("run --max-lock 1m", exits: 4, saying: "the scrub could not finish"))
    try app.migrator("run --max-lock 1m")
    #expect(try app.residue() == [])
  }
}
