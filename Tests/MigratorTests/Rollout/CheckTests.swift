import Testing

struct CheckTests {
  private static func schema(_ check: String) -> String {
    """
    CREATE TABLE t (id integer PRIMARY KEY, v varchar(40), age integer, w text, CONSTRAINT c CHECK (\(check)));
    INSERT INTO t VALUES (1, 'a@b', 40, 'x'), (2, NULL, NULL, 'y');
    """
  }

  @Test(arguments: Engine.allCases, ["v <> ''", "length(v) > 2", "length(v) < 1000", "w = 'y' OR v <> w"])
  func oneThatCiphertextMeetsStays(_ engine: Engine, check: String) throws {
    let app = try Workspace(engine, Self.schema(check), policy: "t: {fields: [v]}")
    #expect(try app.expectRoundTrip(sealing: 1).warnings.contains("check_constraint"))
  }

  @Test(
    arguments: Engine.allCases,
    ["v LIKE '%@%'", "length(v) < 40", "age >= 0 AND age < 150", "w = 'y' OR v IN ('a@b', '*/')"])
  func anyOtherIsSetAsideAndComesBack(_ engine: Engine, check: String) throws {
    let app = try Workspace(engine, Self.schema(check), policy: "t: {fields: [v, age]}")
    if engine == .postgres { try app.execute("COMMENT ON CONSTRAINT c ON t IS 'it''s ours'") }
    #expect(try app.migrator("run", exits: 3, saying: "checks: drop").blockers == ["check_constraint"])
    try app.setPolicy("t: {fields: [v: {checks: drop}, age: {checks: drop}]}")
    try app.migrator("run --dry-run")
    try app.expectRoundTrip(sealing: 2)
  }

  @Test(arguments: Engine.allCases)
  func anEmptyTableIsJudgedToo(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.schema("v LIKE '%@%'") + "DELETE FROM t", policy: "t: {fields: [v]}")
    try app.migrator("run", exits: 3, saying: "checks: drop")
  }

  @Test(arguments: Engine.allCases)
  func itComesBackWithTheLastFieldThatItReads(_ engine: Engine) throws {
    let app = try Workspace(
      engine, Self.schema("length(v) + length(w) < 20"), policy: "t: {fields: [v: {checks: drop}]}")
    let before = try app.dump()
    try app.migrator("run")
    try app.setPolicy("t: {fields: [v: {checks: drop}, w]}")
    try app.migrator("run")
    try app.migrator("rollback --migration 1")
    try app.migrator("rollback --migration 2")
    try app.expectDump(before)
  }

  @Test(arguments: Engine.allCases)
  func aValueThatBreaksItMeanwhileIsKeptAndReported(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.schema("v LIKE '%@%'"), policy: "t: {fields: [v: {checks: drop}]}")
    try app.migrator("run")
    try app.execute("UPDATE t SET v = '\(Fixture.sealed("hush", for: "t.v"))' WHERE id = 2")
    #expect(
      try app.migrator("rollback", exits: 1, saying: "could not be restored").warnings.contains("schema_not_restored"))
    try app.execute("UPDATE t SET v = v || '@b' WHERE id = 2")
    try app.migrator("rollback")
    #expect(try app.text("SELECT v FROM t WHERE id = 2") == "hush@b")
    #expect(throws: SQLError.self) { try app.execute("UPDATE t SET v = 'none'") }
  }

  @Test func aTestOfValidJSONPassesForEnvelopesAndForDocuments() throws {
    let schema = """
      CREATE TABLE t (id integer PRIMARY KEY, a text CHECK ((JSON_VALID("a") OR "a" IS NULL)), b text CHECK (json_valid(b)),
        age integer CHECK (age >= 0));
      INSERT INTO t VALUES (1, '{"x":"hush"}', '{"x":"hush"}', 3);
      """
    let app = try Workspace(.sqlite, schema, policy: "t: {fields: [a, age, b: {paths: [$.x]}]}")
    let before = try app.dump()
    try app.migrator("run")
    try app.migrator("rollback")
    try app.expectDump(before)
  }
}
