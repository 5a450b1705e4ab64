import FieldCrypto
import Testing

/// A rotation shuts the old main key out of owners' values, and leaves the blind indexes' key as it is.
struct OwnerRotationTests {
  private func migrated(_ engine: Engine) throws -> Workspace {
    let app = try Workspace(engine, Fixture.journal(), policy: Fixture.journalPolicy)
    try app.migrator("run")
    try app.writeNewKey()
    return app
  }

  private func field(_ key: EncryptionKey) -> EncryptedField {
    EncryptedField(table: "entries", column: "body", dialect: .sqlite, keys: FieldKeys(key), acceptsPlaintext: false)
  }

  @Test(arguments: Engine.allCases)
  func anOldBackupOpensNothingAfterwardsAndALiveApplicationLosesNothing(_ engine: Engine) throws {
    let app = try migrated(engine)
    let main = FieldKeys(try EncryptionKey(text: Fixture.otherKey), alsoOpening: [try EncryptionKey(text: Fixture.key)])
    let cached = try app.keyRow(of: 1).unwrap(with: main)
    try app.migrator(
      "rotate --new-key-file new.key --batch-size 2 --max-batches 3", exits: 4, saying: "--max-batches was reached")
    let halfWay = field(try app.keyRow(of: 1).unwrap(with: main))
    for stored in try app.lines("SELECT body FROM entries WHERE user_id = 1") {
      #expect(try halfWay.open(String.self, from: stored).contains("hush"))
    }
    try app.migrator("rotate --new-key-file new.key")
    #expect(try app.entries(under: cached) == [])

    // An instance that has not read the row again seals under the old key, here even in a row that is now another's.
    let late = try field(cached).seal("hush, late") as String
    try app.execute("UPDATE entries SET body = '\(late)' WHERE id < 3")
    app.environment["MIGRATOR_KEY"] = Fixture.otherKey
    #expect(try app.migrator("verify").json["counts"]["stale_key"] == 2)
    try app.migrator("run")
    #expect(try app.entries(under: cached) == [])
    try app.migrator("rollback")
    #expect(try app.lines("SELECT body FROM entries WHERE id < 3") == ["hush, late", "hush, late"])
  }

  @Test(arguments: Engine.allCases)
  func theKeysMayOnlyBeWrappedAgain(_ engine: Engine) throws {
    let app = try migrated(engine)
    let before = try app.lines("SELECT body FROM entries ORDER BY id")
    #expect(try app.migrator("rotate --new-key-file new.key --keep-owner-keys").json["counts"]["rewrapped"] == 3)
    #expect(try app.lines("SELECT body FROM entries ORDER BY id") == before)
  }

  @Test(arguments: Engine.allCases)
  func theLookupKeyIsNamedAndOutlastsARollback(_ engine: Engine) throws {
    let app = try Workspace.people(engine, policy: "people: {fields: {secret: {lookup: {}}}}")
    try app.migrator("run")
    let indexes = try app.lines("SELECT secret_bidx FROM people ORDER BY id")
    let id = try LookupIndex.Key.firstDataKey(EncryptionKey(text: Fixture.key)).id.description
    try app.writeNewKey()
    #expect(try app.migrator("rotate --new-key-file new.key").json["hint"].text.contains("keep the lookup key \(id)"))
    app.environment["MIGRATOR_KEY"] = Fixture.otherKey
    try app.migrator("rollback")
    try app.migrator("run")
    #expect(try app.lines("SELECT secret_bidx FROM people ORDER BY id") == indexes)
    #expect(try app.migrator("status").json["lookup_key_id"].text == id)
    #expect(try LookupIndex.Key.firstDataKey(EncryptionKey(text: Fixture.otherKey)).id.description != id)
  }
}
