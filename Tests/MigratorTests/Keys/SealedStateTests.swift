import FieldCrypto
import StoreAPI
import Testing

@testable import MigrationEngine

/// Whoever can write to the state, and has no key, cannot steer a command.
struct SealedStateTests {
  /// `@` stands for the start of a state table's name.
  private static let changes = [
    "UPDATE @tables SET record = replace(record, 'id > 0', 'id > 1')",
    "DELETE FROM @tables",
    "DELETE FROM @meta WHERE name = 'seal'",
    "DELETE FROM @meta WHERE name = 'key'",
    "UPDATE @migrations SET record = replace(record, 'done', 'validating')",
    """
    DELETE FROM @meta WHERE name = 'seal'; UPDATE @meta SET record = '{"version":1}' WHERE name = 'format';
    UPDATE @meta SET record = replace(record, 'lookupKeyID', 'x')
    """,
  ]

  @Test(arguments: Engine.allCases, changes)
  func alteredStateIsRefused(_ engine: Engine, change: String) throws {
    let app = try Workspace.people(engine, policy: "people: {when: id > 0, fields: [secret]}")
    try app.migrator("run")
    try app.execute(change.replacing("@", with: app.stateTable("")))
    for command in ["verify", "run", "rollback", "plan"] {
      try app.expectRefusal(command, exits: 1, saying: "has been altered")
    }
  }

  @Test(arguments: Engine.allCases)
  func aPlantedCheckpointSkipsNoValidation(_ engine: Engine) throws {
    let app = try Workspace.people(engine, rows: 1500)
    try app.migrator("run")
    try app.migrator("run --max-rate 500 --max-duration 2", exits: 4, saying: "--max-duration was reached")
    let checkpoints = app.stateTable("checkpoints")
    #expect(try app.int("SELECT count(*) FROM \(checkpoints)") == 1)
    try app.execute(#"UPDATE \#(checkpoints) SET record = replace(record, '"isDone":false', '"isDone":true')"#)
    try app.execute("UPDATE people SET secret = 'hush' WHERE id = 1500")
    #expect(try app.migrator("run").json["counts"]["encrypted"] == 1)
  }

  @Test(arguments: Engine.allCases)
  func aPassphraseYieldsNoStrangersKey(_ engine: Engine) throws {
    let app = try Workspace.people(engine)
    _ = try app.wrapKey()
    // All that a stranger needs is the slot's public key, but it is simpler to borrow the code of a rotation.
    let (own, stranger) = (try EncryptionKey(text: Fixture.key), try EncryptionKey(text: Fixture.otherKey))
    try app.withStore { store in
      let ledger = try StoredState(reading: store)
      var state = ledger.state
      state.key = try KeyRecord(stranger)
      state.slots = try state.slots.map { try $0.resealed(from: own, to: stranger) }
      _ = try store.transaction { try ledger.writing(state, under: stranger, to: store) }
    }
    for command in ["run", "keys export"] { try app.expectRefusal(command, exits: 1, saying: "never vouched") }
    try app.execute("UPDATE \(app.slotTable) SET record = replace(record, 'voucher', 'x')")
    try app.expectRefusal("run", exits: 1, saying: "is damaged")
  }

  @Test(arguments: FixtureTests.Release.all)
  func theFirstWriteSealsAnEarlierFormatAndTheSlotThatOpenedIt(_ release: FixtureTests.Release) throws {
    let app = try release.load("\(release.engine)/finished.sql", with: "MIGRATOR_PASSPHRASE", "passphrase")
    try app.migrator("run --snapshot-dir saved")
    #expect(try app.text("SELECT record FROM \(app.stateTable("meta")) WHERE name = 'format'") == #"{"version":2}"#)
    #expect(try app.record(ofSlot: #require(try app.slots("passphrase").first)).contains("voucher"))
    try app.migrator("verify --snapshot-dir saved")
    try app.execute("UPDATE \(app.stateTable("tables")) SET record = record || ' '")
    try app.expectRefusal("verify", exits: 1, saying: "has been altered")
  }

  @Test(arguments: Engine.allCases)
  func emptyStateIsNoState(_ engine: Engine) throws {
    let app = try Workspace.people(engine, policy: "people: {guard: true, fields: [secret]}")
    try app.migrator("run")
    try app.execute(
      (StateTable.allCases.map { app.stateTable($0.rawValue) } + ["people"]).map { "DELETE FROM \($0);" }.joined())
    #expect(try app.migrator("status").json["migrations"].items.isEmpty)
    // The guard that came with the schema is taken over, and comes back after the run.
    let key = ["MIGRATOR_KEY": Fixture.otherKey]
    try app.migrator("prepare", environment: key)
    try app.execute("INSERT INTO people (id, secret) VALUES (1, 'hush')")
    #expect(try app.migrator("run", environment: key).json["counts"]["encrypted"] == 1)
    #expect(throws: SQLError.self) { try app.execute("INSERT INTO people (id, secret) VALUES (2, 'hush')") }
  }

  @Test(arguments: Engine.allCases)
  func anOwnerAddsToWhatIsOwedAndToNothingElse(_ engine: Engine) throws {
    let app = try Workspace.finalizedJournal(engine)
    _ = try app.handOver(2)
    try app.execute("UPDATE entries SET body = 'hush' WHERE user_id = 2; ALTER TABLE entries ADD COLUMN mood text")
    try app.migrator("run --owner 2 --no-scrub", environment: Fixture.asOwner)
    try app.migrator("verify")
    #expect(try app.migrator("run").phases.contains("scrub"))
    try app.setPolicy(Fixture.journalPolicy.replacing("[body]", with: "[body, mood]"))
    try app.expectRefusal("run --owner 2", saying: "takes the main key", environment: Fixture.asOwner)
  }
}
