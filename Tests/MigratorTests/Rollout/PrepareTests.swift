import Testing

struct PrepareTests {
  private static let schema = Fixture.customers() + "CREATE UNIQUE INDEX one_each ON customers (email);"
  private static let policy = "customers: {fields: [name, email: {lookup: {}}]}"

  @Test(arguments: Engine.allCases)
  func itChangesOnlyTheSchemaAndARollbackUndoesIt(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.schema, policy: Self.policy)
    let (before, contents) = (try app.dump(), try app.dump(.contents))
    #expect(try app.migrator("plan", json: false).standardOutput.contains("Next: `migrator prepare`"))
    #expect(try app.migrator("prepare").json["hint"].text.contains("deploy"))
    try app.expectDump(contents)
    #expect(try app.dump().sealed == 0)
    #expect(try app.snapshots() == [])
    #expect(try app.migrator("status").json["migrations"].each("status") == ["prepared"])
    #expect(try app.migrator("status").json["next"].text.contains("deploy"))
    #expect(try app.migrator("prepare").events("schema_changed") == [])
    try app.migrator("finalize --yes", exits: 3, saying: "unfinished")
    try app.migrator("rollback")
    try app.expectDump(before)
  }

  @Test(arguments: Engine.allCases)
  func aRollbackOpensWhatTheApplicationSealedBeforeAnyRun(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.schema, policy: Self.policy)
    let before = try app.dump()
    try app.migrator("prepare")
    try app.execute(
      "UPDATE customers SET name = '\(Fixture.sealed("hush name 3", for: "customers.name"))' WHERE id = 3")
    try app.migrator("rollback")
    try app.expectDump(before)
  }

  @Test(arguments: Engine.allCases)
  func theRunStillAsksAllThatAFirstRunDoes(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.schema, policy: "customers: {fields: [name]}")
    try app.migrator("prepare")
    let stranger = try Fixture.sealed("hush", for: "customers.name", key: Fixture.otherKey)
    try app.execute("UPDATE customers SET name = '\(stranger)' WHERE id = 3")
    #expect(try app.migrator("run", exits: 3, saying: "none opens").blockers == ["wrong_key"])
    try app.execute("UPDATE customers SET name = 'hush' WHERE id = 3")
    try app.setPolicy(Self.policy)
    try app.migrator("run")
    #expect(try app.migrator("status").json["migrations"].each("status") == ["done"])
    #expect(try app.dump().sealed == 40)
    #expect(try app.snapshots().count == 1)
  }

  @Test(arguments: Engine.allCases)
  func aRunAdoptsTheScript(_ engine: Engine) throws {
    let schema = """
      CREATE TABLE t (id integer PRIMARY KEY, surname text NOT NULL, name text NOT NULL, age integer CHECK (age < 150),
        email varchar(40) UNIQUE);
      INSERT INTO t VALUES (1, 'kept', 'hush', 40, 'hush@example.com');
      """
    let fields = "[name: {into: name_sealed}, age: {checks: drop}, email: {lookup: {}}]"
    let app = try Workspace(engine, schema, policy: "t: {guard: false, fields: \(fields)}")
    try app.execute("BEGIN; \(app.migrator("plan --sql", json: false).standardOutput) COMMIT")
    #expect(try app.migrator("plan --sql", json: false).standardOutput == "-- The schema is ready.\n")
    #expect(try app.migrator("run").events("schema_changed") == [])
    try app.migrator("finalize --yes")
    #expect(try app.dump().sealed == 3)
    #expect(throws: SQLError.self) { try app.execute("UPDATE t SET surname = NULL") }
  }

  @Test func aBlockedPlanPrintsNoScript() throws {
    let app = try Workspace(.sqlite, Self.schema)
    #expect(try app.migrator("plan --sql", exits: 3, saying: "unique index", json: false).standardOutput == "")
  }

  @Test(arguments: Engine.allCases)
  func aDuplicateBetweenTheFormsNamesBothRows(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.schema, policy: Self.policy)
    try app.migrator("prepare")
    try app.insertCustomer(99, email: "hush7@example.com")
    let problems = try app.migrator("run", exits: 1, saying: "rejected").json["problems"].items
    #expect(problems.map { $0["row"] } == ["7"])
    #expect(problems.first?["detail"].text.hasSuffix("row 99 has the same email") == true)
  }

  @Test(arguments: Engine.allCases)
  func keepingTheSchemaKeepsUniquenessAndEndsAsARollbackDoes(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.schema, policy: Self.policy)
    let before = try app.dump()
    try app.migrator("run")
    try app.migrator("rollback --keep-schema")
    #expect(try app.dump().sealed == 0)
    #expect(throws: SQLError.self) { try app.insertCustomer(99, email: "hush7@example.com") }
    try app.insertCustomer(99, email: "hush99@example.com")
    #expect(try app.migrator("rollback --keep-schema").json["counts"]["decrypted"] == 1)
    try app.execute("DELETE FROM customers WHERE id = 99")
    try app.migrator("rollback")
    try app.expectDump(before)
  }

  @Test func aRunWithATwinDoesNotInviteFinalizeBeforeTheSwitch() throws {
    let app = try Workspace(.sqlite, policy: "customers: {fields: [name: {into: name_sealed}]}")
    #expect(try !app.migrator("run").json["hint"].text.contains("finalize"))
    #expect(try app.migrator("run --prefer ciphertext").json["hint"].text.contains("finalize"))
  }

  @Test func newColumnsHaveTheirFieldsGrants() throws {
    let app = try Workspace(
      .postgres, Self.schema + "GRANT SELECT (id, email), UPDATE (email) ON customers TO PUBLIC", policy: Self.policy)
    try app.migrator("prepare")
    let query =
      "SELECT column_name, privilege_type FROM information_schema.column_privileges WHERE grantee = 'PUBLIC' AND table_name = 'customers' AND column_name NOT IN ('id', 'email') ORDER BY 1, 2"
    #expect(
      try app.lines(query) == [
        "email_bidx|SELECT", "email_bidx|UPDATE", "encryption_version|SELECT", "encryption_version|UPDATE",
      ])
  }
}

extension Workspace {
  /// As an application that writes the new form would.
  func insertCustomer(_ id: Int, email: String) throws {
    let index = try migrator("lookup customers.email", input: email).json["index"].text
    let sealed = try Fixture.sealed(email, for: "customers.email")
    try execute(
      "INSERT INTO customers (id, email, email_bidx, encryption_version) VALUES (\(id), '\(sealed)', '\(index)', 1)")
  }
}
