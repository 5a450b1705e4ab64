import Testing

struct LifecycleTests {
  @Test(arguments: Engine.allCases)
  func planShowsTheWorkWithNoKeyAndWritesNothing(_ engine: Engine) throws {
    let app = try Workspace(engine, Fixture.customers(25))
    let before = try app.dump(.withState)
    let plan = try app.migrator("plan --batch-size 10", environment: ["MIGRATOR_KEY": nil]).json
    let table = plan["tables"][0]
    #expect(plan["engine"].text == engine.rawValue)
    #expect(table["table"] == "customers" && table["key"] == .array(["id"]))
    #expect(table["fields"].each("column") == ["name", "email"])
    #expect(table["rows_left"] == 25 && table["batches_left"] == 3)
    #expect(plan["disk"]["growth"].int > 50 * 115 && plan["disk"]["snapshot"].int > 0)
    try app.expectDump(before)
    #expect(try app.snapshots() == [])

    let planned = table["changes"].items.map { $0["sql"] }
    #expect(!planned.isEmpty)
    #expect(try app.migrator("run").events("schema_changed").map { $0["sql"] } == planned)
    #expect(try app.migrator("plan").json["tables"][0]["rows_left"] == 0)
  }

  @Test(arguments: Engine.allCases)
  func runSealsEveryValueAndChangesNothingElse(_ engine: Engine) throws {
    let extra = "INSERT INTO customers VALUES (0, NULL, '', NULL), (-5, NULL, NULL, 'x');"
    let app = try Workspace(engine, Fixture.customers(23) + extra)
    let contents = try app.dump(.contents)
    let run = try app.expectRoundTrip(sealing: 47, flags: "--batch-size 10") {
      try app.expectDump(contents)
      #expect(try app.int("SELECT count(*) FROM customers WHERE encryption_version = 1") == 25)
      #expect(try app.opened("SELECT email FROM customers WHERE id = 0") == "")
    }
    let scrub = engine.either(sqlite: ["scrub"], postgres: [])
    #expect(run.phases == ["snapshot", "prepare", "encrypt", "validate"] + scrub)
    #expect(run.events("batch").map { $0["rows_done"] } == [10, 20, 25])
    #expect(run.events("batch").allSatisfy { $0["rows_total"] == 25 && $0["table"] == "customers" })
    #expect(run.objects.allSatisfy { $0["time"].text.hasSuffix("Z") })
    #expect(run.json["event"] == "finished" && run.json["status"] == "done" && run.json["counts"]["encrypted"] == 47)
  }

  @Test(arguments: Engine.allCases)
  func runAndRollbackResumeFromTheirLastBatch(_ engine: Engine) throws {
    let app = try Workspace(engine)
    let before = try app.dump()
    #expect(try app.migrator("run --batch-size 4 --max-batches 2", exits: 4).json["status"] == "stopped")
    let first = try app.lines("SELECT email FROM customers WHERE id <= 8 ORDER BY id")
    #expect(try app.dump().sealed == 16)
    let status = try app.migrator("status").json
    #expect(status["migrations"].each("status") == ["encrypting"])
    #expect(status["tables"][0]["rows_done"] == 8 && status["tables"][0]["rows_total"] == 20)
    #expect(try app.migrator("verify", exits: 1).json["counts"]["plaintext"] == 24)

    let rest = try app.migrator("run --batch-size 4")
    #expect(rest.events("batch").map { $0["rows_done"] } == [12, 16, 20])
    #expect(try app.lines("SELECT email FROM customers WHERE id <= 8 ORDER BY id") == first)
    #expect(try app.snapshots().count == 1)

    try app.migrator("rollback --batch-size 4 --max-batches 3", exits: 4, saying: "--max-batches was reached")
    #expect(try app.dump().sealed == 16)
    #expect(try app.migrator("rollback --batch-size 4").rowsWritten == 8)
    try app.expectDump(before)
  }

  @Test(arguments: Engine.allCases)
  func anUnfinishedRunRollsBackAndAnUnfinishedRollbackRunsAgain(_ engine: Engine) throws {
    let app = try Workspace(engine)
    let before = try app.dump()
    try app.migrator("run --batch-size 4 --max-batches 2", exits: 4, saying: "--max-batches was reached")
    try app.migrator("rollback")
    try app.expectDump(before)

    try app.migrator("run")
    try app.migrator("rollback --batch-size 4 --max-batches 2", exits: 4, saying: "--max-batches was reached")
    #expect(try app.migrator("run").warnings.contains("rollback_unfinished"))
    #expect(try app.dump().sealed == 40)
    try app.migrator("rollback")
    try app.expectDump(before)
  }

  @Test(arguments: Engine.allCases)
  func runningAgainEncryptsOnlyWhatIsNew(_ engine: Engine) throws {
    let app = try Workspace(engine)
    try app.migrator("run")
    let done = try app.dump(.withState)
    #expect(try app.migrator("run").rowsWritten == 0)
    try app.expectDump(done)

    let untouched = try app.lines("SELECT name FROM customers WHERE id <= 20 ORDER BY id")
    try app.execute(
      """
      INSERT INTO customers (id, name, email) VALUES (21, 'hush new', 'hush@new');
      UPDATE customers SET email = 'hush@stray' WHERE id = 3
      """)
    #expect(try app.migrator("verify", exits: 1).problems.contains("plaintext email 3"))
    #expect(try app.migrator("run").json["counts"]["encrypted"] == 3)
    #expect(try app.opened("SELECT email FROM customers WHERE id = 3") == "hush@stray")
    #expect(try app.lines("SELECT name FROM customers WHERE id <= 20 ORDER BY id") == untouched)
    #expect(try app.migrator("status").json["migrations"].items.count == 1)
  }

  @Test(arguments: Engine.allCases)
  func rollbackKeepsWhatTheApplicationWrote(_ engine: Engine) throws {
    let app = try Workspace(engine, Fixture.customers(3))
    try app.migrator("run")
    let (edited, added) = try (
      Fixture.sealed("hush@edited", for: "customers.email"), Fixture.sealed("hush@added", for: "customers.email")
    )
    try app.execute(
      """
      UPDATE customers SET email = '\(edited)' WHERE id = 1; DELETE FROM customers WHERE id = 2;
      INSERT INTO customers (id, email, encryption_version) VALUES (4, '\(added)', 1)
      """)
    #expect(try app.migrator("verify").json["tables"][0]["rows_differing_from_snapshot"].int >= 1)
    try app.migrator("rollback")
    let rows = try app.lines("SELECT id, email FROM customers ORDER BY id")
    #expect(rows == ["1|hush@edited", "3|hush3@example.com", "4|hush@added"])
  }

  @Test(arguments: Engine.allCases)
  func statusVerifyAndRollbackNeedNoPolicy(_ engine: Engine) throws {
    let app = try Workspace(engine)
    #expect(try app.migrator("status").json["migrations"] == .array([]))
    try app.migrator("verify", exits: 1, saying: "is recorded as encrypted")
    try app.expectRoundTrip(sealing: 40) {
      try app.folder.remove("migrator.yaml")
      let encrypted = try app.dump(.withState)
      let status = try app.migrator("status", environment: ["MIGRATOR_KEY": nil]).json
      #expect(status["key_id"] == "adc96becf40c1fd1" && status["is_running"] == false)
      #expect(status["migrations"][0]["status"] == "done" && status["migrations"][0]["snapshot"]["status"] == "ready")
      try app.migrator("verify")
      let preview = try app.migrator("rollback --plan", environment: ["MIGRATOR_KEY": nil]).json
      #expect(preview["tables"].each("table") == ["customers"])
      try app.expectDump(encrypted)
    }
    #expect(try app.migrator("status").json["history"].each("command") == ["run", "rollback"])
  }

  @Test(arguments: Engine.allCases)
  func textOutputNamesTheTableAndTheNextCommand(_ engine: Engine) throws {
    let app = try Workspace(engine)
    #expect(try app.migrator("plan", json: false).standardOutput.contains("encryption_version"))
    let run = try app.migrator("run", json: false)
    #expect((run.standardOutput + run.standardError).contains("migrator verify"))
    #expect(!(run.standardOutput + run.standardError).contains("\u{1b}"))
    #expect(try app.migrator("status", json: false).standardOutput.contains("customers"))
    #expect(try app.migrator("verify", json: false).standardOutput.contains("40 values"))
    #expect(try app.migrator("rollback", json: false).standardOutput.contains("40 values"))
  }

  @Test(arguments: Engine.allCases)
  func aGeneratedKeyFileIsPrivateAndIsNeverOverwritten(_ engine: Engine) throws {
    let app = try Workspace(engine)
    let id = try app.migrator("keygen --out app.key").json["key_id"]
    let key = try app.folder.text("app.key")
    #expect(try app.folder.permissions(of: "app.key") == 0o600)
    #expect(try app.migrator("keygen --out app.key", exits: nil).status != 0)
    #expect(try app.folder.text("app.key") == key)
    try app.migrator("run --key-file app.key")
    #expect(try app.migrator("status").json["key_id"] == id)
  }
}
