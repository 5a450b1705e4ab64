import Testing

/// No command claims more than a count with no index confirms.
struct CountTests {
  private static let policy = "t: {fields: {v: {into: sealed}}}"

  private func workspace(_ engine: Engine) throws -> Workspace {
    let collation = engine.either(sqlite: "BINARY", postgres: #""C""#)
    return try Workspace(
      engine,
      """
      CREATE TABLE t (ref text COLLATE \(collation) PRIMARY KEY NOT NULL, v text);
      INSERT INTO t SELECT CASE i % 2 WHEN 0 THEN 'a' ELSE 'B' END || i, 'hush ' || i FROM \(Fixture.numbers(300));
      """, policy: Self.policy)
  }

  /// As after an upgrade of the system's collations: the index stays in the old order.
  private func changeCollation(in app: Workspace) throws {
    try app.execute(
      app.engine.either(
        sqlite:
          "PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, 'BINARY', 'NOCASE') WHERE name = 't'",
        postgres: """
          UPDATE pg_attribute SET attcollation = '"und-x-icu"'::regcollation
          WHERE attrelid IN ('t'::regclass, 't_pkey'::regclass) AND attname = 'ref';
          UPDATE pg_index SET indcollation = '"und-x-icu"'::regcollation::oid::text::oidvector WHERE indexrelid = 't_pkey'::regclass
          """))
  }

  @Test(arguments: Engine.allCases)
  func anIndexOutOfOrderBlocksAFirstRunUntilItIsRebuilt(_ engine: Engine) throws {
    let app = try workspace(engine)
    try changeCollation(in: app)
    try app.expectBlocked(by: "index_out_of_order", saying: "REINDEX")
    try app.execute(engine.either(sqlite: "REINDEX t", postgres: "REINDEX TABLE t"))
    #expect(try app.migrator("run").json["counts"]["encrypted"] == 300)
  }

  @Test(
    arguments: Engine.allCases,
    ["run", "verify", "rotate --new-key-file new.key", "rollback", "finalize --yes --drop-columns"])
  func noCommandEndsWellOverAnIndexThatHasGoneOutOfOrder(_ engine: Engine, command: String) throws {
    let app = try workspace(engine)
    try app.migrator("run")
    try app.writeNewKey()
    try changeCollation(in: app)
    #expect(try app.migrator(command, exits: 1).standardError.contains("holds out of order"))
    #expect(try app.int("SELECT count(v) FROM t") == 300)
  }

  @Test func rowsThatTheIndexLacksAreNoticed() throws {
    let app = try workspace(.postgres)
    try app.migrator("run")
    let readiness = { (isReady: Bool) in
      "UPDATE pg_index SET indisready = \(isReady) WHERE indexrelid = 't_pkey'::regclass"
    }
    for sql in [readiness(false), "INSERT INTO t (ref, v) VALUES ('c', 'hush')", readiness(true)] {
      try app.execute(sql)
    }
    #expect(try app.migrator("verify", exits: 1).standardError.contains("has 1 row that the index on (ref) lacks"))
  }
}
