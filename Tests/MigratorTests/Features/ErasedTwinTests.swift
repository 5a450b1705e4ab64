import Testing

/// A twin never revives a value that the application has erased, and never hides plaintext.
struct ErasedTwinTests {
  private func erased(_ engine: Engine) throws -> Workspace {
    let app = try Workspace.people(engine, policy: "people: {fields: {secret: {into: sealed, lookup: {}}}}")
    try app.migrator("run")
    try app.execute("UPDATE people SET secret = NULL WHERE id = 2")
    return app
  }

  @Test(arguments: Engine.allCases, ["run", "rollback", "finalize --yes --no-scrub"])
  func nullBesideATwinIsADifferenceThatThePlaintextSettles(_ engine: Engine, command: String) throws {
    let app = try erased(engine)
    #expect(try app.migrator(command, exits: 1).problems == ["twin_differs secret 2"])
    try app.migrator("\(command) --prefer plaintext")
    try app.migrator("rollback")
    #expect(try app.lines("SELECT id FROM people WHERE secret IS NULL") == ["2"])
  }

  @Test(arguments: Engine.allCases)
  func thatTheApplicationHasSwitchedIsRemembered(_ engine: Engine) throws {
    let app = try erased(engine)
    try app.execute("UPDATE people SET secret = 'hush, stale' WHERE id = 3")
    try app.migrator("run --prefer ciphertext")
    try app.execute("UPDATE people SET secret = NULL WHERE id = 4")
    try app.migrator("verify")
    try app.execute("UPDATE people SET secret = 'hush, from an old build' WHERE id = 5")
    #expect(try app.migrator("verify", exits: 1).problems == ["twin_differs secret 5"])
    try app.migrator("rollback --prefer plaintext")
    #expect(
      try app.lines("SELECT secret FROM people WHERE id IN (2, 3, 4) ORDER BY id")
        == (2...4).map { "hush\($0)@example.com" })
  }

  @Test(arguments: Engine.allCases, ["run", "finalize --yes --no-scrub"])
  func aTwinThatWasErasedAfterTheSwitchStaysErased(_ engine: Engine, command: String) throws {
    let app = try Workspace.people(engine, policy: Workspace.twinPolicy)
    try app.migrator("run")
    try app.execute("UPDATE people SET sealed = NULL WHERE id = 2")
    try app.migrator("\(command) --prefer ciphertext")
    try app.migrator("rollback")
    #expect(try app.lines("SELECT id FROM people WHERE secret IS NULL") == ["2"])
  }

  @Test func aTwinThatNoRunHasFilledIsNeverTakenForErased() throws {
    let app = try Workspace(.sqlite, policy: "customers: {fields: [name]}")
    try app.migrator("run")
    try app.setPolicy("customers: {fields: {name: {}, email: {into: email_ct}}}")
    #expect(try app.migrator("run --prefer ciphertext").json["counts"]["encrypted"] == 20)
    try app.migrator("rollback --max-batches 1 --batch-size 5", exits: 4, saying: "--max-batches was reached")
    #expect(try app.migrator("run --prefer ciphertext").json["counts"]["encrypted"] == 5)
  }

  @Test(arguments: [(Engine.sqlite, "blob DEFAULT x''"), (.sqlite, "text DEFAULT ''"), (.postgres, "text DEFAULT ''")])
  func anEmptyTwinIsUnfilledAndComesBackEmpty(_ engine: Engine, column: String) throws {
    let app = try Workspace.people(
      engine, "ALTER TABLE people ADD COLUMN sealed \(column)", policy: Workspace.twinPolicy)
    try app.expectRoundTrip(sealing: 20)
  }

  @Test(arguments: Engine.allCases)
  func finalizeFailsWhilePlaintextLiesBesideAForeignTwin(_ engine: Engine) throws {
    let app = try Workspace.people(
      engine, "ALTER TABLE people ADD COLUMN sealed text; UPDATE people SET sealed = 'theirs' WHERE id = 6",
      policy: "people: {fields: {secret: {into: sealed, foreign: keep}}}")
    try app.migrator("run")
    #expect(try app.migrator("finalize --yes --no-scrub", exits: 1).problems == ["twin_refilled secret 6"])
  }

  @Test func aPlaintextColumnThatTheApplicationDropsOwesAScrub() throws {
    let app = try Workspace(.sqlite, Markers.table(), policy: "t: {fields: {v: {into: sealed}}}")
    try app.migrator("run")
    try app.execute("PRAGMA secure_delete = OFF; DROP INDEX IF EXISTS t_v; ALTER TABLE t DROP COLUMN v")
    #expect(try !Markers.files(under: app.folder.path).isEmpty)
    #expect(try app.migrator("status").json["tables"].items.map { $0["is_scrubbed"] } == [false])
    #expect(try app.migrator("report").json["verdict"]["status"] == "plaintext_remains")
    try app.migrator("run")
    #expect(try Markers.files(under: app.folder.path) == [])
  }
}
