import Testing

struct PagingTests {
  /// `keys` is the SELECT list for the key columns of row `i`.
  private static func keyed(_ engines: Engine..., by columns: String, keys: String, suffix: String = "") -> [SchemaCase]
  {
    let sql =
      "CREATE TABLE t (v text, \(columns)) \(suffix); INSERT INTO t SELECT 'hush' || i, \(keys) FROM \(Fixture.numbers(30))"
    return engines.flatMap { SchemaCase.on($0, name: "\(columns) \(suffix)", sql: sql) }
  }

  static let stableKeys: [[SchemaCase]] = [
    keyed(.sqlite, .postgres, by: "k integer PRIMARY KEY", keys: "(i - 15) * 7"),
    keyed(.sqlite, .postgres, by: "k bigint PRIMARY KEY", keys: "9223372036854775807 - i + 1"),
    keyed(.sqlite, .postgres, by: "k text NOT NULL PRIMARY KEY", keys: #"CASE i WHEN 9 THEN '' ELSE 'é''\,' || i END"#),
    keyed(.sqlite, .postgres, by: "k text NOT NULL UNIQUE", keys: "i"),
    keyed(.sqlite, .postgres, by: "a integer NOT NULL, b text NOT NULL, PRIMARY KEY (b, a)", keys: "i / 4, i % 4"),
    keyed(.sqlite, by: "a, b, PRIMARY KEY (a DESC, b)", keys: "i % 3, i", suffix: "WITHOUT ROWID"),
    keyed(
      .sqlite, by: "k TEXT, PRIMARY KEY (k COLLATE NOCASE)", keys: "char(64 + i % 2 * 32 + (i + 1) / 2) || i",
      suffix: "WITHOUT ROWID"),
    keyed(
      .sqlite, by: "k TEXT COLLATE NOCASE, PRIMARY KEY (k COLLATE BINARY)", keys: "char(64 + i % 2 * 32 + (i + 1) / 2)",
      suffix: "WITHOUT ROWID"),
    keyed(
      .sqlite, by: "k NOT NULL PRIMARY KEY",
      keys: "CASE i % 4 WHEN 0 THEN i WHEN 1 THEN i / 7.0 + 0.01 WHEN 2 THEN char(0) || i ELSE CAST(i AS BLOB) END"),
    keyed(.postgres, by: "k uuid PRIMARY KEY", keys: "md5(i::text)::uuid"),
    keyed(.postgres, by: #"k text COLLATE "en-x-icu" PRIMARY KEY"#, keys: "chr(64 + i % 2 * 32 + (i + 1) / 2)"),
    keyed(.postgres, by: "k timestamptz PRIMARY KEY", keys: "to_timestamp(i / 1e6)"),
    keyed(.postgres, by: "k bytea PRIMARY KEY", keys: "int4send(i * 100)"),
    keyed(.postgres, by: "k numeric, c char(3), PRIMARY KEY (c, k)", keys: "i * 1.50, i % 2"),
  ]

  static let rowids: [[SchemaCase]] = [
    keyed(.sqlite, by: "k TEXT PRIMARY KEY", keys: "nullif(i % 3, 0) || i"),
    keyed(.sqlite, by: "rowid, _x", keys: "7, i"),
  ]

  @Test(arguments: Array(stableKeys.joined()))
  func everyRowIsVisitedOnceAcrossARestart(_ schema: SchemaCase) throws {
    let app = try schema.workspace()
    try app.setPolicy("t: {fields: {v: {bind: row}}}")
    let before = try app.dump()
    for command in ["run", "rollback"] {
      #expect(try app.migrator("\(command) --batch-size 4 --max-batches 3", exits: 4).rowsWritten == 12)
      // A sweep would make up for skipped rows, so the first pass alone has to reach them all.
      let rest = try app.migrator("\(command) --batch-size 4").events("batch")
      #expect(rest.map { $0["rows_done"] } == [16, 20, 24, 28, 30])
      #expect(try app.dump().sealed == (command == "run" ? 30 : 0))
    }
    try app.expectDump(before)
  }

  @Test(arguments: Array(rowids.joined()))
  func aKeyThatMayBeNullOrIsNamedRowidIsNotTrusted(_ schema: SchemaCase) throws {
    try schema.workspace().expectRoundTrip(sealing: 30, flags: "--batch-size 4")
  }

  @Test func rowidsThatChangeBetweenRunsSkipNoRow() throws {
    let app = try Workspace(
      .sqlite, "CREATE TABLE t (v); INSERT INTO t (rowid, v) SELECT i * 100, 'hush' FROM \(Fixture.numbers(30))",
      policy: "t: {fields: [v]}")
    try app.migrator("run --batch-size 5 --max-batches 2", exits: 4, saying: "--max-batches was reached")
    try app.execute("UPDATE t SET rowid = rowid / 100")
    let rest = try app.migrator("run --batch-size 5")
    #expect(rest.phases.count { $0 == "encrypt" } == 1)
    #expect(try app.dump().sealed == 30)
  }

  @Test(arguments: Engine.allCases)
  func anEmptyTableGoesThrough(_ engine: Engine) throws {
    let run = try Workspace(engine, Fixture.customers() + "DELETE FROM customers").expectRoundTrip(sealing: 0)
    #expect(run.rowsWritten == 0)
  }

  /// A debug build seals about a megabyte a second, so most of the 300 MB is only read, and left out by `when`.
  @Test(arguments: Engine.allCases)
  func largeValuesAreTakenAFewAtATime(_ engine: Engine) throws {
    let size = "CASE WHEN i <= 3 THEN 1100000 ELSE 10000000 END"
    let value = engine.either(sqlite: "CAST(zeroblob(\(size)) AS TEXT)", postgres: "repeat('x', \(size))")
    let app = try Workspace(
      engine,
      "CREATE TABLE t (id integer PRIMARY KEY, v text); INSERT INTO t SELECT i, \(value) FROM \(Fixture.numbers(33))",
      policy: #"t: {version_column: none, when: "id <= 3", fields: [v]}"#)
    let small = "SELECT v FROM t WHERE id <= 3 ORDER BY id"
    let before = try app.query(small).values
    for (command, outcome) in [("run --no-snapshot --no-scrub", "encrypted"), ("rollback", "decrypted")] {
      let running = try app.start(command)
      var peak = 0
      try waitUntil("\(command) ends") {
        peak = running.process.peakMemory ?? peak
        return !running.process.isRunning
      }
      let output = try running.finish()
      #expect(output.json["counts"][outcome] == 3 && output.events("batch").count > 1)
      #expect((10_000_000..<256 << 20).contains(peak))
    }
    let isRestored = try app.query(small).values == before
    #expect(isRestored)
  }
}
