import Testing

struct EnforcementTests {
  private static let schema = Fixture.customers() + "CREATE UNIQUE INDEX one_each ON customers (email);"
  private static let policy = "customers: {fields: [email: {lookup: {}}]}"

  @Test(arguments: Engine.allCases)
  func uniquenessHoldsAgainstOldBuildsByDefault(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.schema, policy: Self.policy)
    try app.migrator("run --batch-size 5 --max-batches 1", exits: 4, saying: "stopped")
    try app.execute("INSERT INTO customers (id, email) VALUES (50, 'hush early')")
    try app.migrator("run")
    let sealed = try Fixture.sealed("hush1@example.com", for: "customers.email")
    for write in [
      "INSERT INTO customers (id, email) VALUES (60, 'hush1@example.com')",
      "INSERT INTO customers (id, email, email_bidx) VALUES (60, 'hush1@example.com', 'x')",
      "INSERT INTO customers (id, email, encryption_version) VALUES (60, '\(sealed)', 1)",
      "UPDATE customers SET email = 'hush', encryption_version = 0 WHERE id = 2",
      "UPDATE customers SET email_bidx = NULL WHERE id = 2", "UPDATE customers SET email_bidx = '' WHERE id = 2",
      #"UPDATE customers SET email = '{"note":"AES-GCM-256 hush"}' WHERE id = 2"#,
    ] {
      let error = #expect(throws: SQLError.self, "\(write)") { try app.execute(write) }
      #expect(error?.message.contains(/plaintext|blind index/) == true)
    }
    try app.insertCustomer(60, email: "hush60@example.com")
    try app.execute("INSERT INTO customers (id) VALUES (61); UPDATE customers SET kind = 'x'")
    try app.setPolicy("customers: {guard: false, fields: [email: {lookup: {}}]}")
    try app.migrator("prepare")
    try app.execute("INSERT INTO customers (id, email) VALUES (62, 'hush')")
  }

  @Test(arguments: Engine.allCases)
  func aLostGuardOrIndexIsAFaultThatARunMends(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.schema, policy: Self.policy)
    try app.migrator("run")
    let index = try app.text(
      engine.either(
        sqlite: "SELECT name FROM sqlite_schema WHERE name LIKE '%bidx_key%'",
        postgres: "SELECT indexname FROM pg_indexes WHERE indexname LIKE '%bidx_key%'"))
    let losses = [
      (
        "guard_lost",
        engine.either(
          sqlite: "DROP TRIGGER migrator_guard_1_insert", postgres: "ALTER TABLE customers DISABLE TRIGGER USER")
      ),
      ("index_lost", "DROP INDEX one_each; DROP INDEX \(index)"),
    ]
    for (code, loss) in losses {
      try app.execute(loss)
      #expect(try app.migrator("verify", exits: 1, saying: "customers").warnings.contains(code))
      #expect(try app.migrator("report", exits: nil).json["verdict"]["status"] == "faults")
      try app.migrator("run")
      try app.migrator("verify")
    }
    #expect(throws: SQLError.self) { try app.insertCustomer(60, email: "hush1@example.com") }
    #expect(throws: SQLError.self) { try app.execute("INSERT INTO customers (id, email) VALUES (60, 'hush')") }

    try app.execute("DROP INDEX \(index); CREATE INDEX no_longer_unique ON customers (email_bidx)")
    try app.migrator("verify")
    try app.migrator("run")
    try app.insertCustomer(60, email: "hush1@example.com")
  }

  @Test(arguments: Engine.allCases)
  func anotherIndexOfTheSameNameIsNotTakenForOurs(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.schema, policy: Self.policy)
    let built = try app.migrator("run").events("schema_changed").flatMap { $0["sql"].items.map(\.text) }.joined()
    let index = try #require(built.firstMatch(of: /\w+_bidx_key_\w+/)).0
    try app.execute("DROP INDEX \(index); CREATE INDEX \(index) ON customers (email_bidx)")
    #expect(try app.migrator("finalize --yes", exits: 3, saying: "duplicates").blockers == ["index_lost"])
    try app.migrator("run")
    try app.migrator("verify")
    #expect(throws: SQLError.self) { try app.insertCustomer(60, email: "hush1@example.com") }
  }

  @Test(arguments: [("numeric(8, 2)", "1.5"), ("char(8)", "'hush'"), ("boolean", "true")])
  func anOldBuildsSpellingOfAValueIsStillThatValue(type: String, literal: String) throws {
    let schema = "CREATE TABLE t (id int PRIMARY KEY, v \(type) UNIQUE); INSERT INTO t VALUES (1, \(literal))"
    let app = try Workspace(.postgres, schema, policy: "t: {fields: [v: {lookup: {}}]}")
    try app.migrator("prepare")
    try app.execute("INSERT INTO t (id, v) VALUES (2, \(literal))")
    try app.migrator("run", exits: 1, saying: "row 1 has the same v")
  }

  @Test func aUniqueNumberNeedsAScale() throws {
    let app = try Workspace(
      .postgres, "CREATE TABLE t (id int PRIMARY KEY, v numeric UNIQUE)", policy: "t: {fields: [v: {lookup: {}}]}")
    try app.migrator("run", exits: 3, saying: "give the column a scale")
  }

  @Test(arguments: Engine.allCases)
  func anEmptiedPlaintextColumnTakesNoMoreAndCanBeDropped(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.schema, policy: "customers: {fields: [email: {lookup: {}, into: sealed}]}")
    try app.migrator("run")
    try app.execute("INSERT INTO customers (id, email) VALUES (50, 'hush50')")
    try app.migrator("run")
    try app.migrator("finalize --yes --no-scrub")
    #expect(throws: SQLError.self) { try app.execute("INSERT INTO customers (id, email) VALUES (60, 'hush50')") }
    try app.execute("DROP INDEX one_each")
    try app.migrator("finalize --yes --no-scrub --drop-columns")
    try app.migrator("verify")
    #expect(throws: SQLError.self) { try app.execute("INSERT INTO customers (id, sealed) VALUES (60, 'hush')") }
  }

  @Test(arguments: Engine.allCases, ["", ", into: sealed"])
  func emptyStringsStayAndAPartialIndexMoves(_ engine: Engine, twin: String) throws {
    let schema = """
      CREATE TABLE t (id integer PRIMARY KEY, token varchar(30) NOT NULL DEFAULT '');
      CREATE UNIQUE INDEX one_each ON t (token) WHERE token <> '';
      INSERT INTO t VALUES (1, ''), (2, ''), (3, 'hush');
      """
    let app = try Workspace(engine, schema, policy: "t: {fields: [token: {lookup: {}}]}")
    try app.migrator("plan", exits: 3, saying: "empty: keep")
    try app.setPolicy("t: {fields: [token: {lookup: {}, empty: keep\(twin)}]}")
    let stored = twin.isEmpty ? "token" : "sealed"
    let before = try app.dump()
    try app.migrator("run")
    #expect(try app.lines("SELECT id FROM t WHERE \(stored) = '' AND token_bidx IS NULL ORDER BY id") == ["1", "2"])
    if !twin.isEmpty { try app.migrator("finalize --yes --no-scrub") }
    let copy =
      "INSERT INTO t (id, token, \(twin.isEmpty ? "" : "sealed, ")token_bidx) SELECT 4, \(twin.isEmpty ? "" : "NULL, ")"
    let other = try Fixture.sealed("hush", for: "t.token")
    #expect(throws: SQLError.self) { try app.execute(copy + "'\(other)', token_bidx FROM t WHERE id = 3") }
    try app.execute(copy + "'', NULL")
    try app.migrator("verify")
    try app.execute("DELETE FROM t WHERE id = 4")
    try app.migrator("rollback")
    try app.expectDump(before)
  }

  @Test(arguments: Engine.allCases)
  func anEmptyStringStillCountsInAKeyOfSeveralColumns(_ engine: Engine) throws {
    let schema =
      "CREATE TABLE t (id integer PRIMARY KEY, a text, b text, UNIQUE (a, b)); INSERT INTO t VALUES (1, '', 'hush')"
    let app = try Workspace(engine, schema, policy: "t: {fields: [a: {lookup: {}, empty: keep}, b: {lookup: {}}]}")
    try app.expectRoundTrip(sealing: 1) {
      #expect(try app.migrator("run").events("schema_changed") == [])
      let other = try Fixture.sealed("hush", for: "t.b")
      #expect(throws: SQLError.self) {
        try app.execute("INSERT INTO t (id, a, b, b_bidx) SELECT 2, '', '\(other)', b_bidx FROM t")
      }
    }
  }

  @Test func keepingEmptyStringsLaterUncoversThem() throws {
    let app = try Workspace(
      .sqlite, Fixture.customers(3) + "UPDATE customers SET name = '' WHERE id = 2",
      policy: "customers: {fields: [name]}")
    try app.migrator("run")
    try app.setPolicy("customers: {fields: [name: {empty: keep}]}")
    try app.migrator("run")
    #expect(try app.lines("SELECT id FROM customers WHERE name = ''") == ["2"])
  }

  @Test(arguments: ["email citext UNIQUE", "email citext", "email text); CREATE UNIQUE INDEX ON t (lower(email)"])
  func letterCaseBeyondASCIINeedsCasefold(_ column: String) throws {
    let schema =
      "CREATE EXTENSION citext; CREATE TABLE t (id int PRIMARY KEY, \(column)); INSERT INTO t VALUES (1, 'ÉMILE.ΟΔΟΣ@hush')"
    let app = try Workspace(.postgres, schema, policy: "t: {fields: [email: {lookup: {normalize: [lowercase]}}]}")
    try app.migrator("run", exits: 3, saying: "casefold")
    try app.setPolicy("t: {fields: [email: {lookup: {normalize: [casefold]}}]}")
    try app.migrator("run")
    for spelling in ["émile.οδος@hush", "émile.οδοσ@HUSH"] {
      #expect(
        try app.migrator("lookup t.email", input: spelling).json["index"].text == app.text("SELECT email_bidx FROM t"))
    }
  }
}
