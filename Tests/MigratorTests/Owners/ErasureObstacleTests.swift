import Testing

/// What would leave an owner's values readable after their key is destroyed.
struct ErasureObstacleTests {
  private let forget = "keys forget --owner 1 --yes"

  @Test func aTableThatNoRunHasReached() throws {
    let app = try Workspace.finalizedJournal(.sqlite, policy: "entries: {key_per: user_id, fields: [body]}")
    try app.setPolicy(Fixture.journalPolicy)
    try app.expectRefusal(forget, exits: 3, saying: "photos has settings in the policy that no run has applied")
  }

  @Test(arguments: ["wrapped_dek", "json_object('old', wrapped_dek)"]) func aCopyOfTheWrap(column: String) throws {
    let app = try Workspace.finalizedJournal(.sqlite)
    try app.execute(
      "CREATE TABLE saved (id integer, wrap text); INSERT INTO saved SELECT user_id, \(column) FROM user_keys")
    try app.expectRefusal(forget, exits: 3, saying: "saved.wrap holds a copy of the wrapped key")
    try app.execute("DELETE FROM saved WHERE id = 1")
    try app.migrator(forget)
  }

  @Test func rowsThatWereDecryptedAndThenDeleted() throws {
    let app = try Workspace.finalizedJournal(.postgres)
    try app.migrator("rollback --owner 1")
    try app.execute("DELETE FROM entries WHERE user_id = 1; DELETE FROM photos WHERE owner = 1")
    let file = "SELECT pg_relation_filenode('entries')"
    let before = try app.text(file)
    try app.migrator(forget)
    #expect(try app.text(file) != before)
  }

  @Test func aTableThatCannotBeSearchedForTheWrapIsNamed() throws {
    let app = try Workspace(
      .postgres, Fixture.journal(), policy: Fixture.journalPolicy, owner: .ordinaryRole, on: PostgresServer())
    try app.migrator("run")
    try app.migrator("finalize --yes")
    try app.connectAsSuperuser().execute("CREATE TABLE saved (wrap text)")
    try app.migrator(forget, saying: "saved could not be searched for copies of the key")
  }
}
