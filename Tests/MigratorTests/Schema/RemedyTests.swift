import Testing

/// Following a remedy clears its finding.
struct RemedyTests {
  private func remedy(for code: String, in app: Workspace) throws -> String {
    let blockers = try app.migrator("plan", exits: 3).json["blockers"].items
    return try #require(blockers.first { $0["code"].text == code })["remedy"].text
  }

  @Test(arguments: [
    "",
    """
    PARTITION BY RANGE (id); CREATE TABLE t1 PARTITION OF t DEFAULT PARTITION BY LIST (w);
    CREATE TABLE t2 PARTITION OF t1 DEFAULT
    """,
  ])
  func aTableWithNoKeyToBindRowsToIsGivenOne(partitions: String) throws {
    let app = try Workspace(
      .postgres, "CREATE TABLE t (id int NOT NULL, v text, w text) \(partitions);" + SchemaCase.rows,
      policy: "t: {fields: [v: {bind: row}]}", owner: .ordinaryRole)
    try app.execute(remedy(for: "no_usable_key", in: app).replacing("use `bind: column`, or: ", with: ""))
    try app.expectRoundTrip(sealing: 3, flags: "--batch-size 2")
  }

  @Test func aTablePartitionedByAnExpressionIsOfferedNoKey() throws {
    let app = try Workspace(
      .postgres, "CREATE TABLE t (id int, v text) PARTITION BY LIST (abs(id))", policy: "t: {fields: [v: {bind: row}]}")
    #expect(try remedy(for: "no_usable_key", in: app).contains("partition t by plain columns"))
  }

  @Test func aFieldInThePolicysKeyIsToLeaveIt() throws {
    let app = try Workspace(
      .postgres, "CREATE TABLE t (id int NOT NULL, v text NOT NULL UNIQUE, w text);" + SchemaCase.rows,
      policy: "t: {key: [v], fields: {v: {lookup: {}}}}")
    #expect(try remedy(for: "key_column", in: app) == "take `key` out of the policy")
    try app.setPolicy("t: {fields: {v: {lookup: {}}}}")
    try app.expectRoundTrip(sealing: 3)
  }

  @Test(arguments: [
    "SELECT 1 / (length(v) < 20)::int AS n FROM t",
    "SELECT left(v, 7) AS p FROM t; CREATE UNIQUE INDEX ON m (p)",
  ])
  func aViewThatCannotHoldCiphertextIsToBeDropped(query: String) throws {
    let app = try Workspace(
      .postgres, SchemaCase.base + "CREATE MATERIALIZED VIEW m AS \(query)", policy: "t: {fields: [v]}",
      on: PostgresServer())
    let warnings = try app.migrator("run", exits: 4).events("warning")
    let remedy = try #require(warnings.first { $0["code"] == "scrub_incomplete" })["remedy"].text
    #expect(remedy.contains("redefine"))
    try app.execute(String(try #require(remedy.split(separator: ":").last)))
    try app.migrator("finalize --yes")
  }
}
