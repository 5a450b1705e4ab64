import FieldCrypto
import Foundation
import MigratorKit
import Testing

struct HandoverTests {
  /// Follows docs/formats.md, and nothing else.
  private static let reader = """
    import base64, json, sys
    from argon2.low_level import Type, hash_secret_raw
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM
    from cryptography.hazmat.primitives.kdf.hkdf import HKDF

    def unseal(key, text, aad):
        iv, ct, tag = (base64.urlsafe_b64decode(json.loads(text)[name] + "==") for name in ("iv", "ct", "tag"))
        return AESGCM(key).decrypt(iv, ct + tag, aad.encode())

    passphrase, owner, wrapped, salt, params, stored = sys.argv[1:]
    costs = json.loads(params)
    kek = hash_secret_raw(passphrase.encode(), bytes.fromhex(salt), costs["passes"], costs["memoryKiB"], costs["lanes"], 32, Type.ID)
    key = unseal(HKDF(hashes.SHA256(), 32, None, b"migrator key wrap").derive(kek), wrapped, f"user_keys\\0blob\\0{owner}")
    print(unseal(key, stored, "entries.body\\0text").decode(), end="")
    """
  private let passphrase = (Fixture.asOwner["MIGRATOR_PASSPHRASE"] ?? nil) ?? ""

  private func filesHolding(_ row: WrappedOwnerKey, in app: Workspace) throws -> Int {
    let text = String(try #require(row.wrappedDEK.firstMatch(of: /"ct":"([^"]+)/)).1)
    try app.server.map { try $0.connect().execute("CHECKPOINT") }
    let place = try app.server.map { try $0.connect().text("SHOW data_directory") + "/base" } ?? app.folder.path
    return try Subprocess(["grep", "-rlaF", "-e", text, place]).wait().standardOutput.count { $0 == "\n" }
  }

  @Test(arguments: Engine.allCases)
  func thePassphraseAloneOpensAnOwnersRowsAndTheOperatorLosesNone(_ engine: Engine) throws {
    let app = try Workspace.finalizedJournal(engine)
    let old = try app.keyRow(of: 2)
    #expect(try filesHolding(old, in: app) > 0)
    #expect(try app.handOver(2).json["hint"].text.contains("backups"))
    #expect(try filesHolding(old, in: app) == 0)
    let (row, stored) = (try app.keyRow(of: 2), try app.text("SELECT body FROM entries WHERE id = 5"))
    let arguments = [passphrase, "2", row.wrappedDEK, row.kdfSalt, row.kdfParams, stored]
    #expect(
      try Subprocess.check([testSetting("MIGRATOR_TEST_PYTHON"), "-c", Self.reader] + arguments) == "hush entry 5")
    #expect(try app.entries(under: row.unwrap(passphrase: passphrase)) == [2, 5, 8])
    try app.migrator("keys export --owner 2", exits: 2, saying: "the main key does not open the key of owner 2")

    let locked = ["locked body 2", "locked body 5", "locked body 8", "locked caption 2"]
    let values = try app.lines("SELECT body FROM entries WHERE user_id = 2 ORDER BY id")
    try app.folder.write(Fixture.otherKey, to: "new.key")
    #expect(try app.migrator("rotate --new-key-file new.key").problems == locked)
    #expect(
      try app.lines("SELECT body FROM entries WHERE user_id = 2 ORDER BY id") == values && app.keyRow(of: 2) == row)
    app.environment["MIGRATOR_KEY"] = Fixture.otherKey
    #expect(try app.migrator("verify").problems == locked)
    #expect(try app.migrator("rollback", exits: 1).problems == locked)
    try app.migrator("rollback --owner 2", environment: Fixture.asOwner)
    try app.migrator("rollback")
    #expect(try app.int("SELECT count(*) FROM entries WHERE body = 'hush entry ' || id") == 9)
  }

  @Test(arguments: Engine.allCases)
  func anOwnerMigratesTheirOwnRowsAndNoOthers(_ engine: Engine) throws {
    let app = try Workspace.finalizedJournal(engine)
    try app.handOver(2)
    try app.execute("INSERT INTO entries (id, user_id, body) VALUES (10, 2, 'hush new'), (11, 3, 'hush other')")
    try app.migrator(
      "run --owner 2", exits: 2, saying: "that passphrase does not open",
      environment: ["MIGRATOR_KEY": nil, "MIGRATOR_PASSPHRASE": "wrong"])
    try app.migrator("run --owner 3", exits: 2, saying: "no key was given", environment: Fixture.asOwner)
    #expect(try app.migrator("run --owner 2", environment: Fixture.asOwner).json["counts"]["encrypted"] == 1)
    #expect(try app.lines("SELECT id FROM entries WHERE body LIKE 'hush%'") == ["11"])
    let change = Fixture.asOwner.merging(["MIGRATOR_NEW_PASSPHRASE": "hush, the next one"]) { $1 }
    try app.migrator("keys passwd --owner 2", environment: change)
    #expect(try app.entries(under: app.keyRow(of: 2).unwrap(passphrase: "hush, the next one")) == [2, 5, 8, 10])
  }

  @Test func aClientMigratesItsOwnStoreWithNoMainKey() async throws {
    let app = try Workspace(.sqlite, Fixture.journal(), policy: Fixture.journalPolicy)
    let entries = Migrator.Policy.Table("entries", fields: ["body"], keyPer: "user_id")
    for tables in [[entries], [entries, Migrator.Policy.Table("photos", fields: ["caption"], keyPer: "owner")]] {
      try await Migrator(
        database: app.location, policy: .init(tables: tables), credential: .passphrase(passphrase), owner: "1"
      ).run()
    }
    #expect(try app.entries(under: app.keyRow(of: 1).unwrap(passphrase: passphrase)) == [1, 4, 7])
    #expect(try app.migrator("run").json["counts"]["encrypted"] == 8)
    #expect(try app.migrator("verify").json["counts"] == .object(["sealed": 8, "locked": 4]))
  }

  @Test(arguments: Engine.allCases)
  func aForgottenOwnerIsUnreadableAndTheOthersIntact(_ engine: Engine) throws {
    let app = try Workspace.finalizedJournal(
      engine, policy: "entries: {key_per: user_id, fields: {body: {lookup: {}}}}")
    let old = try app.keyRow(of: 2)
    try app.migrator("keys forget --owner 2", exits: 2, saying: "add --yes")
    try app.migrator("keys forget --owner 7 --yes", exits: 2, saying: "owner 7 has no key")
    #expect(try filesHolding(old, in: app) > 0)
    try app.migrator("keys forget --owner 2 --yes")
    #expect(try filesHolding(old, in: app) == 0)
    #expect(try app.lines("SELECT id FROM entries WHERE body_bidx IS NULL ORDER BY id") == ["2", "5", "8"])
    try app.migrator("run")
    #expect(try app.lines("SELECT user_id FROM user_keys ORDER BY 1") == ["1", "3"])
    #expect(try app.migrator("verify").json["counts"] == .object(["sealed": 6, "forgotten": 3]))
    #expect(
      try app.migrator("rollback", exits: 1).problems == ["forgotten body 2", "forgotten body 5", "forgotten body 8"])
    try app.execute("DELETE FROM entries WHERE user_id = 2")
    try app.migrator("rollback")
    #expect(try app.int("SELECT count(*) FROM entries WHERE body = 'hush entry ' || id") == 6)
  }

  @Test(arguments: Engine.allCases)
  func noKeyIsGivenUpWhileAnotherWayToTheValuesIsLeftOrOthersNeedIt(_ engine: Engine) throws {
    let policy = "entries: {key_per: user_id, fields: {body: {into: body_ct}}}"
    let app = try Workspace(engine, Fixture.journal(), policy: policy, on: engine == .postgres ? PostgresServer() : nil)
    try app.migrator("run")
    #expect(try app.handOver(2, exits: 3).blockers == ["snapshot_holds_owner", "plaintext_remains"])
    #expect(try app.migrator("keys forget --owner 2 --yes", exits: 3).blockers.count == 2)
    try app.migrator("finalize --yes")
    try app.execute("UPDATE entries SET user_id = 3 - user_id WHERE id < 3")
    #expect(try app.migrator("keys forget --owner 2 --yes", exits: 3).blockers == ["owner_changed", "owner_changed"])
    try app.migrator("run")
    try app.migrator("keys forget --owner 2 --yes")
    #expect(try app.migrator("verify").problems == ["forgotten body 1", "forgotten body 5", "forgotten body 8"])
  }

  @Test func aSkippedOwnersPlaintextIsNotDroppedWithItsColumn() throws {
    let app = try Workspace.finalizedJournal(
      .sqlite, policy: "entries: {key_per: user_id, fields: {body: {into: body_ct}}}")
    try app.handOver(2)
    try app.execute("INSERT INTO entries (id, user_id, body) VALUES (10, 2, 'hush new')")
    try app.migrator("finalize --yes --drop-columns", exits: 1, saying: "but plaintext remains")
    #expect(try app.text("SELECT body FROM entries WHERE id = 10") == "hush new")
  }

  @Test func anOwnersRollbackNeedsAColumnToDecryptInto() throws {
    let app = try Workspace.finalizedJournal(
      .sqlite, policy: "entries: {key_per: user_id, fields: {body: {into: body_ct}}}")
    try app.migrator("finalize --yes --drop-columns")
    #expect(try app.migrator("rollback --owner 1", exits: 3).blockers == ["missing_object"])
    #expect(try app.migrator("verify").json["counts"]["sealed"] == 9)
  }

  @Test func aLockedValueHidesNoPlaintextInItsDocument() throws {
    let sql =
      #"CREATE TABLE t (id integer PRIMARY KEY, who integer, doc text); INSERT INTO t VALUES (1, 1, '["hush"]')"#
    let app = try Workspace(.sqlite, sql, policy: #"t: {key_per: who, fields: {doc: {paths: ["$[*]"]}}}"#)
    try app.migrator("run --no-snapshot")
    try app.handOver(1)
    try app.execute("UPDATE t SET doc = json_insert(doc, '$[#]', 'hush new')")
    #expect(try app.migrator("verify", exits: 1).problems == ["skipped doc 1"])
    try app.migrator("keys forget --owner 1 --yes", exits: 3, saying: "has plaintext of the owner's")
  }

  @Test func aClientsWrapOpensForItsOwnerAndPassphraseAlone() throws {
    let key = try EncryptionKey.generate()
    let row = try WrappedOwnerKey(wrapping: key, owner: "1", passphrase: "one")
    let moved = WrappedOwnerKey(
      owner: "2", wrappedDEK: row.wrappedDEK, kekKDF: row.kekKDF, kdfSalt: row.kdfSalt, kdfParams: row.kdfParams,
      schemeVersion: 1)
    #expect(try row.unwrap(passphrase: "one").id == key.id)
    #expect(#expect(throws: FieldCryptoError.self) { try row.unwrap(passphrase: "two") }?.kind == .foreign)
    #expect(#expect(throws: FieldCryptoError.self) { try moved.unwrap(passphrase: "one") }?.kind == .damaged)
  }

  @Test(arguments: Engine.allCases)
  func twoSpellingsOfOneLetterAreTwoOwners(_ engine: Engine) throws {
    let sql = """
      CREATE TABLE entries (id integer PRIMARY KEY, user_id text, body text);
      INSERT INTO entries VALUES (1, 'zo\u{eb}', 'hush one'), (2, 'zoe\u{308}', 'hush two');
      """
    let app = try Workspace(engine, sql, policy: "entries: {key_per: user_id, fields: [body]}")
    try app.migrator("run")
    let keys = try app.lines("SELECT body FROM entries").map { try JSON(parsing: $0[...])["kid"].text }
    #expect(Set(keys).count == 2)
    #expect(try app.int("SELECT count(*) FROM user_keys") == 2)
  }
}
