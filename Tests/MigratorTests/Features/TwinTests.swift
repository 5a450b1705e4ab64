import Testing

struct TwinTests {
  private static let policy = "customers: {fields: {name: {into: name_ct}}}"

  private func twinned(_ engine: Engine) throws -> (app: Workspace, original: Dump) {
    let app = try Workspace(engine, policy: Self.policy)
    let original = try app.dump()
    #expect(try app.migrator("run").warnings.contains("plaintext_remains"))
    return (app, original)
  }

  /// Row 3's plaintext is "hush edited", and its twin still holds "hush name 3".
  private func disagreeing(_ engine: Engine) throws -> Workspace {
    let (app, _) = try twinned(engine)
    try app.execute("UPDATE customers SET name = 'hush edited' WHERE id = 3")
    return app
  }

  @Test(arguments: Engine.allCases)
  func finalizeEmptiesThePlaintextAndRollbackFillsItAgain(_ engine: Engine) throws {
    let (app, original) = try twinned(engine)
    #expect(try app.text("SELECT name FROM customers WHERE id = 1") == "hush name 1")
    #expect(try app.migrator("finalize --yes").json["counts"]["emptied"] == 20)
    #expect(try app.text("SELECT count(name), count(name_ct) FROM customers") == "0|20")
    #expect(try app.snapshots() == [])
    #expect(try app.migrator("status").warnings == [])
    try app.migrator("verify")
    try app.migrator("rollback")
    try app.expectDump(original)
  }

  @Test(arguments: Engine.allCases)
  func aColumnIsDroppedOnlyWhenAskedAndRollbackSaysHowToGetItBack(_ engine: Engine) throws {
    let (app, _) = try twinned(engine)
    try app.migrator("finalize --yes --drop-columns")
    #expect(try !app.query("SELECT * FROM customers").columns.contains("name"))
    try app.migrator("run")
    try app.execute(app.migrator("rollback", exits: 3).json["blockers"][0]["remedy"].text)
    try app.migrator("rollback")
    #expect(try app.int("SELECT count(*) FROM customers WHERE name = 'hush name ' || id") == 20)
  }

  @Test(arguments: Engine.allCases)
  func twinsThatDifferAreNeverSettledUnasked(_ engine: Engine) throws {
    let app = try disagreeing(engine)
    let before = try app.dump()
    for command in ["verify", "run", "finalize --yes", "rollback"] {
      #expect(try app.migrator(command, exits: 1).json["problems"].each("row") == ["3"], "\(command)")
    }
    try app.expectDump(before)
    try app.migrator("run --prefer plaintext")
    #expect(try app.opened("SELECT name_ct FROM customers WHERE id = 3") == "hush edited")
  }

  @Test(arguments: Engine.allCases, [("plaintext", "hush edited"), ("ciphertext", "hush name 3")])
  func preferSaysWhichSideWins(_ engine: Engine, choice: (side: String, winner: String)) throws {
    let (finalized, rolledBack) = try (disagreeing(engine), disagreeing(engine))
    try finalized.migrator("finalize --yes --prefer \(choice.side)")
    #expect(try finalized.opened("SELECT name_ct FROM customers WHERE id = 3 AND name IS NULL") == choice.winner)
    try rolledBack.migrator("rollback --prefer \(choice.side)")
    #expect(try rolledBack.text("SELECT name FROM customers WHERE id = 3") == choice.winner)
  }

  @Test func aTwinRelaxesNotNullAndRewritesNoTable() throws {
    let app = try Workspace(
      .postgres, "CREATE TABLE t (id int PRIMARY KEY, v numeric(6,2) NOT NULL); INSERT INTO t VALUES (1, 2.50)",
      policy: "t: {fields: {v: {into: v_ct}}}")
    let file = try app.text("SELECT pg_relation_filenode('t')")
    try app.expectRoundTrip(sealing: 1, flags: "--prefer ciphertext") {
      #expect(try app.text("SELECT pg_relation_filenode('t')") == file)
      try app.execute("UPDATE t SET v = NULL")
    }
  }

  @Test(arguments: Engine.allCases)
  func finalizeRefusesUnfinishedOrFaultyWorkAndKeepsTheSnapshot(_ engine: Engine) throws {
    let app = try Workspace(engine)
    try app.migrator("run --batch-size 5 --max-batches 1", exits: 4, saying: "--max-batches was reached")
    try app.migrator("finalize --yes", exits: 3, saying: "migration 1 is unfinished")
    try app.migrator("run")
    try app.execute("UPDATE customers SET name = substr(name, 1, 60) WHERE id = 2")
    #expect(try app.migrator("finalize --yes", exits: 1).problems == ["damaged name 2"])
    #expect(try app.snapshots().count == 1)
  }
}
