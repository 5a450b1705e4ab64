import Testing

/// An end user's role, under row security, with no main key and no right to the state.
struct OwnRunTests {
  private let app: Workspace
  private let asUser: [String: String?]

  init() throws {
    app = try Workspace(
      .postgres, Fixture.journal(), policy: "entries: {key_per: user_id, fields: [body: {into: sealed}]}",
      on: PostgresServer())
    try app.migrator("prepare")
    try app.execute(
      """
      CREATE ROLE second LOGIN;
      GRANT SELECT, UPDATE ON entries TO second; GRANT SELECT, INSERT, UPDATE ON user_keys TO second;
      ALTER TABLE entries ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON entries USING (user_id = 2);
      ALTER TABLE user_keys ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON user_keys USING (user_id = 2);
      """)
    asUser = Fixture.asOwner.merging(["MIGRATOR_DATABASE": app.server?.url(database: app.name, user: "second")]) { $1 }
  }

  @Test func aUserSealsAndEmptiesTheirOwnRows() throws {
    try app.migrator("run --owner 2", environment: asUser)
    #expect(try app.lines("SELECT id FROM entries WHERE sealed IS NOT NULL ORDER BY id") == ["2", "5", "8"])
    try app.migrator("finalize --owner 2 --yes", environment: asUser)
    #expect(try app.lines("SELECT id FROM entries WHERE body IS NULL ORDER BY id") == ["2", "5", "8"])
    try app.migrator("verify --owner 2", environment: asUser)
    try app.execute("UPDATE entries SET body = 'hush again' WHERE id = 5")
    try app.migrator("verify --owner 2", exits: 1, environment: asUser)
    try app.execute("UPDATE entries SET body = NULL WHERE id = 5")
    try app.migrator("rollback --owner 2 --prefer ciphertext", environment: Fixture.asOwner)
    #expect(try app.text("SELECT body FROM entries WHERE id = 5") == "hush entry 5")
  }

  @Test func rowsThatTheRoleCannotReachAreNotCalledDone() throws {
    #expect(try app.migrator("run --owner 3", exits: nil, environment: asUser).status != 0)
    try app.execute("CREATE POLICY frozen ON entries AS RESTRICTIVE FOR UPDATE USING (id <> 5)")
    #expect(try app.migrator("run --owner 2", exits: nil, environment: asUser).status != 0)
  }
}
