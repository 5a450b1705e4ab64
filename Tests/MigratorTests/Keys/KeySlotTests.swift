import FieldCrypto
import Foundation
import StoreAPI
import Testing

@testable import MigrationEngine

/// The stored form of a slot: its format, its damage and its remains.
struct KeySlotTests {
  /// Follows docs/formats.md, and nothing else.
  private static let reader = """
    import base64, hashlib, hmac, json, sys, unicodedata
    from argon2.low_level import Type, hash_secret_raw
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM
    from cryptography.hazmat.primitives.kdf.hkdf import HKDF

    def derive(key, label, salt=None):
        return HKDF(hashes.SHA256(), 32, salt, label.encode()).derive(key)

    def unwrap(key, text, context):
        members = json.loads(text)
        iv, ct, tag = (base64.urlsafe_b64decode(members[name] + "==") for name in ("iv", "ct", "tag"))
        return AESGCM(derive(key, "migrator key wrap")).decrypt(iv, ct + tag, f"{context}\\0blob".encode())

    slot, secret = json.loads(sys.argv[1]), unicodedata.normalize("NFC", sys.argv[2])
    if slot["kind"] == "recovery":
        secret, digits = secret.replace("-", ""), "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
        assert secret[28:] == "".join(digits[b % 32] for b in hashlib.sha256(secret[:28].encode()).digest()[:4])
    kdf, costs, salt = slot["kdf"], slot["kdf"]["costs"], bytes.fromhex(slot["kdf"]["salt"])
    if kdf["name"] == "argon2id":
        assert costs == {"memoryKiB": 65536, "passes": 3, "lanes": 1}
        opener = hash_secret_raw(secret.encode(), salt, costs["passes"], costs["memoryKiB"], costs["lanes"], 32, Type.ID)
    else:
        assert costs == {"rounds": 600000}
        opener = hashlib.pbkdf2_hmac("sha256", secret.encode(), salt, costs["rounds"])
    context = "slot private key 2" if "voucher" in slot else "slot private key"
    private = serialization.load_der_private_key(unwrap(opener, slot["wrappedPrivateKey"], context), None)
    ephemeral, public = bytes.fromhex(slot["ephemeralKey"]), bytes.fromhex(slot["publicKey"])
    shared = private.exchange(ec.ECDH(), serialization.load_der_public_key(ephemeral))
    key = unwrap(derive(shared, "migrator slot", ephemeral + public), slot["wrappedKey"], "slot data key")

    def joined(names):
        return "\\0".join(str({**slot, **kdf, **costs}.get(name, "")) for name in names.split()).encode()

    signed = "id kind label createdAt name salt memoryKiB passes lanes rounds publicKey wrappedPrivateKey"
    if "voucher" in slot:
        signed += " voucher"
        fingerprint = hmac.digest(derive(key, "migrator slot voucher"), b"", "sha256").hex().encode()
        assert slot["voucher"] == hmac.digest(derive(opener, "migrator slot voucher"), fingerprint, "sha256").hex()
    assert slot["mac"] == hmac.digest(derive(key, "migrator slot mac"), joined(signed), "sha256").hex()
    assert slot["checksum"] == hashlib.sha256(joined(signed + " mac ephemeralKey wrappedKey")).hexdigest()[:16]
    print(base64.b64encode(key).decode(), end="")
    """

  private func independentlyOpened(_ record: String, with secret: String) throws -> String {
    try Subprocess.check([testSetting("MIGRATOR_TEST_PYTHON"), "-X", "utf8", "-c", Self.reader, record, secret])
  }

  @Test(arguments: zip(Engine.allCases, ["argon2id", "pbkdf2"]))
  func anIndependentScriptOpensBothKindsOfSlot(_ engine: Engine, kdf: String) throws {
    let app = try Workspace(engine)
    let code = try app.wrapKey(flags: "--kdf \(kdf) --label Zoë")
    for (kind, secret) in ["passphrase": Fixture.passphrase, "recovery": code] {
      #expect(try independentlyOpened(app.record(ofSlot: app.slots(kind)[0]), with: secret) == Fixture.key)
    }
  }

  @Test func theDocumentedVectorOpens() throws {
    let page = try Repository.text("docs/formats.md")
    let (record, secret) = (
      String(try #require(page.firstMatch(of: /\{"checksum".*/)).0), "correct hörse battery staple"
    )
    #expect(try independentlyOpened(record, with: secret) == Fixture.key)
    let slot = try KeySlot(StateRecord(table: .keys, name: "", json: record))
    let key = try #require(try slot.open(with: Passphrase(secret))).key
    #expect(try key.id.description == "adc96becf40c1fd1" && slot.isAuthentic(under: key))
  }

  @Test func onlyASlotMadeUnderTheOldKeyIsResealed() throws {
    let (old, new, secret) = (try EncryptionKey.generate(), try EncryptionKey.generate(), Passphrase("words"))
    let slot = try KeySlot(.passphrase, label: nil, secret: secret, kdf: .argon2id, holding: old)
    let resealed = try slot.resealed(from: old, to: new)
    #expect(try resealed.open(with: secret)?.key.id == new.id)
    #expect(try resealed.isAuthentic(under: new) && !resealed.isAuthentic(under: old))
    #expect(throws: MigrationError.self) { try slot.resealed(from: new, to: old) }
  }

  @Test(arguments: Engine.allCases)
  func damageIsToldFromAWrongPassphraseAndShutsNoOtherWay(_ engine: Engine) throws {
    let app = try Workspace(engine)
    try app.wrapKey()
    let id = try app.slots("passphrase")[0]
    try app.migrator("keys add", environment: ["MIGRATOR_NEW_PASSPHRASE": Fixture.otherPassphrase])
    try app.migrator("run")
    let sound = try app.record(ofSlot: id)
    func store(_ record: String) throws {
      try app.execute("UPDATE \(app.slotTable) SET record = '\(record)' WHERE name = '\(id)'")
    }
    func altered(after marker: String) throws -> String {
      let index = try #require(sound.firstRange(of: marker)).upperBound
      return sound[..<index] + (sound[index] == "0" ? "1" : "0") + sound[index...].dropFirst()
    }
    let markers = [#""salt":""#, #""ephemeralKey":""#, #"\"ct\":\""#, #"\"kid\":\""#]
    let others = [sound.replacing("65536", with: "4000000000"), String(sound.prefix(200))]
    for damaged in try markers.map(altered) + others {
      try store(damaged)
      try app.expectRefusal("verify", exits: 1, saying: "the key slot \(id) is damaged")
      #expect(try app.migrator("keys list").warnings == ["key_slot_damaged"])
    }
    let other = ["MIGRATOR_PASSPHRASE": Fixture.otherPassphrase]
    #expect(try app.migrator("run", environment: other).warnings.contains("key_slot_damaged"))

    // Damage that spares the key costs nothing but a warning.
    try store(altered(after: #""mac":""#))
    #expect(try app.migrator("run").warnings.contains("key_slot_damaged"))

    let stranger = try KeySlot(
      .passphrase, id: id, label: nil, secret: Passphrase(Fixture.passphrase), kdf: .argon2id, holding: .generate())
    try store(stranger.record().json)
    try app.expectRefusal("verify", exits: 1, saying: "not this database's")
    try app.migrator("keys remove \(app.slots("recovery")[0])", environment: other)
    let last = try #require(try app.slots().first { $0 != id })
    try app.expectRefusal("keys remove \(last)", saying: "no sound way", environment: other)
    try app.migrator("keys remove \(id)", environment: other)
  }

  @Test(arguments: ["DELETE", "WAL", "postgres"])
  func aReplacedOrRemovedWrapLeavesTheFiles(setting: String) throws {
    // A server of its own, since a scrub waits for every database.
    let server = try setting == "postgres" ? PostgresServer() : nil
    let app = try Workspace(server == nil ? .sqlite : .postgres, on: server)
    let application = try app.connect()
    if server == nil { try application.execute("PRAGMA journal_mode = \(setting); SELECT count(*) FROM customers") }
    func isInFiles(_ salt: String) throws -> Bool {
      try server?.connect().execute("CHECKPOINT")
      let folder = server.map { $0.dataFolder + "/base" } ?? app.folder.path
      return try Subprocess(["grep", "-rqaF", salt, folder]).wait().status == 0
    }
    func salt(of kind: String) throws -> String {
      try JSON(parsing: app.record(ofSlot: app.slots(kind)[0]))["kdf"]["salt"].text
    }
    try app.wrapKey()
    let (passphrase, recovery) = (try salt(of: "passphrase"), try salt(of: "recovery"))
    #expect(try isInFiles(passphrase) && isInFiles(recovery))
    app.environment["MIGRATOR_NEW_PASSPHRASE"] = Fixture.passphrase
    #expect(try app.migrator("keys passwd").warnings == [])
    #expect(try !isInFiles(passphrase) && isInFiles(recovery))
    #expect(try app.migrator("keys remove \(app.slots("recovery")[0])").warnings == [])
    #expect(try !isInFiles(recovery))

    guard setting != "DELETE" else { return }
    let held = try salt(of: "passphrase")
    try application.execute(
      "BEGIN\(server == nil ? "" : " ISOLATION LEVEL REPEATABLE READ"); SELECT count(*) FROM customers")
    #expect(try app.migrator("keys passwd --max-wait 0", exits: 4).warnings == ["scrub_incomplete"])
    #expect(try isInFiles(held))
    try application.execute("COMMIT")
    #expect(try app.migrator("keys passwd").warnings == [])
    #expect(try !isInFiles(held))
  }
}
