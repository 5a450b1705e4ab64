import Testing

struct DryRunTests {
  @Test(arguments: Engine.allCases)
  func aDryRunDoesTheWorkWithNoKeyAndLeavesNothing(_ engine: Engine) throws {
    let app = try Workspace(engine, policy: "customers: {guard: true, fields: [name, {email: {lookup: {}}}]}")
    let (before, files) = try (app.dump(.withState), app.folder.files())
    let run = try app.migrator("run --dry-run", environment: ["MIGRATOR_KEY": nil, "TMPDIR": app.folder.path])
    #expect(run.json["counts"]["encrypted"] == 40 && run.phases.contains("decrypt"))
    try app.expectDump(before)
    #expect(try app.folder.files() == files)
  }

  @Test(arguments: Engine.allCases)
  func aDryRunOverCiphertextNeedsTheKey(_ engine: Engine) throws {
    let app = try Workspace(engine, policy: "customers: {fields: [name]}")
    try app.migrator("run")
    try app.setPolicy(Fixture.customersPolicy)
    let before = try app.dump(.withState)
    try app.migrator("run --dry-run", exits: 2, saying: "no key was given", environment: ["MIGRATOR_KEY": nil])
    #expect(try app.migrator("run --dry-run").json["counts"]["encrypted"] == 20)
    try app.expectDump(before)
  }

  @Test(arguments: Engine.allCases)
  func aDryRunWarnsOfAFieldWithNoValueAndFailsAsTheRunWould(_ engine: Engine) throws {
    let app = try Workspace(engine, Fixture.customers() + "UPDATE customers SET email = NULL")
    #expect(try app.migrator("run --dry-run").warnings.contains("nothing_to_try"))
    try app.execute(#"UPDATE customers SET name = '{"v":1,"alg":"AES-GCM-256"' WHERE id = 2"#)
    #expect(try app.migrator("run --dry-run", exits: 1).problems == ["damaged name 2"])
    try app.execute("CREATE UNIQUE INDEX one_name ON customers (name)")
    #expect(try app.migrator("run --dry-run", exits: 3).blockers == ["unique_index"])
  }

  @Test func aSQLDumpServesForPlanAndDryRunOnly() throws {
    let app = try Workspace(.sqlite)
    let dump = try Subprocess.check(["sqlite3", app.location, ".dump"])
    try app.folder.write(dump, to: "fixture.sql")
    let files = try app.folder.files()
    #expect(try app.migrator("plan --database fixture.sql").json["tables"][0]["rows"] == 20)
    #expect(try app.migrator("run --dry-run --database fixture.sql").json["counts"]["encrypted"] == 40)
    try app.migrator("run --database fixture.sql", exits: 2, saying: "a dump serves only")
    #expect(try app.folder.text("fixture.sql") == dump)
    #expect(try app.folder.files() == files)
  }

  @Test func aBrokenDumpIsRefusedWithoutQuotingItsValues() throws {
    let app = try Workspace(.sqlite)
    try app.folder.write(Fixture.customers() + "INSERT INTO customers VALUES (30, 'hush, cut off", to: "fixture.sql")
    try app.migrator("run --dry-run --database fixture.sql", exits: 2, saying: "the statement at line 4 fails")
  }

  @Test func aLargePostgresDryRunAsksFirst() throws {
    let app = try Workspace(
      .postgres, "CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t SELECT generate_series(0, 100000)",
      policy: "t: {version_column: none, fields: [v]}")
    #expect(try app.migrator("run --dry-run", exits: 2).json["hint"].text.contains("--yes"))
    try app.migrator("run --dry-run --yes --batch-size 10000")
  }
}
