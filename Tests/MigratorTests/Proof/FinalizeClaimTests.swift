import Testing

/// What `finalize` says is true of the policy, and of each column.
struct FinalizeClaimTests {
  private static let schema = """
    CREATE TABLE t (id integer PRIMARY KEY, a text, b text); INSERT INTO t VALUES (1, 'hush1', 'hush2')
    """

  @Test(arguments: Engine.allCases)
  func aPolicyThatWasNeverRunIsNotFinal(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.schema, policy: "t: {fields: [a]}")
    try app.migrator("finalize --yes --no-scrub", exits: 1, saying: "the policy has not been run on t.a")

    try app.migrator("run")
    try app.migrator("rollback")
    #expect(try app.migrator("finalize --yes --no-scrub").warnings == ["plaintext_remains"])
    #expect(try app.snapshots().isEmpty)
  }

  @Test(arguments: Engine.allCases)
  func aColumnThatHasToStayDoesNotKeepTheOthers(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.schema, policy: "t: {fields: {a: {into: a_ct}, b: {into: b_ct}}}")
    try app.migrator("run")
    try app.execute("CREATE VIEW v AS SELECT a FROM t")
    let output = try app.migrator("finalize --yes --no-scrub --drop-columns", exits: 1, saying: "1 column could not be")
    #expect(output.events("warning").filter { $0["code"] == "twin_not_final" }.map { $0["column"].text } == ["a"])
    #expect(throws: (any Error).self) { try app.query("SELECT b FROM t") }
    #expect(try app.opened("SELECT b_ct FROM t") == "hush2")
  }
}
