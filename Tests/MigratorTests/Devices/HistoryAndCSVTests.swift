import Testing

struct HistoryAndCSVTests {
  @Test(arguments: Engine.allCases) func theHistoryHasEachUseOfTheKey(_ engine: Engine) throws {
    let app = try Workspace(engine)
    try app.migrator("run")
    _ = try app.exportedKey()
    try app.migrator(
      "decrypt --field customers.name", input: app.text("SELECT name FROM customers WHERE id = 1"),
      through: ["sh", "-c", "\"$@\" >/dev/null", "sh"])
    try app.execute("UPDATE customers SET name = 'hush again' WHERE id = 1")
    try app.migrator("verify", exits: 1)
    #expect(
      Set(try app.migrator("status").json["history"].each("command")) == ["run", "keys export", "decrypt", "verify"])
  }

  @Test func noCellOfACSVRunsAsAFormula() throws {
    let sql = """
      CREATE TABLE t (id integer PRIMARY KEY, "=v" text);
      INSERT INTO t VALUES (1, '=1+1'), (2, '@a'), (3, '+a'), (4, '-a'), (5, 'a,"b"');
      """
    let app = try Workspace(.sqlite, sql, policy: "t: {fields: ['=v']}")
    try app.migrator("run")
    try app.migrator("export --decrypt --yes --format csv --out t.csv")
    let text = try app.folder.text("t.csv")
    for cell in ["'=v", "'=1+1", "'@a", "'+a", "'-a", #""a,""b""""#] { #expect(text.contains(cell)) }
  }

  @Test func anOwnersRecoveryCodeReplacesTheirPassphrase() throws {
    let app = try Workspace.finalizedJournal(.sqlite)
    try app.handOver(2)
    let code = try app.migrator("keys add --recovery --owner 2", environment: Fixture.asOwner).json["recovery_code"]
      .text
    let new: [String: String?] = ["MIGRATOR_KEY": nil, "MIGRATOR_NEW_PASSPHRASE": "hush, another of theirs"]
    try app.migrator("keys recover --owner 2", environment: new, input: code)
    try app.migrator(
      "verify --owner 2", environment: ["MIGRATOR_KEY": nil, "MIGRATOR_PASSPHRASE": "hush, another of theirs"])
    #expect(try app.migrator("verify --owner 2", exits: nil, environment: Fixture.asOwner).status != 0)
  }
}
