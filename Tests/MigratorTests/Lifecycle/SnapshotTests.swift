import Foundation
import Testing

struct SnapshotTests {
  enum Mishap: String, CaseIterable {
    case truncated, altered, foreign, missing
  }

  /// Prints each row of a snapshot, and then the plaintext of one envelope, using none of our code.
  private static let reader = #"""
    import base64, io, json, sys, tink
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM
    from cryptography.hazmat.primitives.kdf.hkdf import HKDF
    from tink import secret_key_access, streaming_aead
    from tink.proto import aes_gcm_hkdf_streaming_pb2 as streaming, common_pb2, tink_pb2

    key = base64.b64decode(sys.argv[1])
    material = streaming.AesGcmHkdfStreamingKey(key_value=HKDF(hashes.SHA256(), 32, None, b"migrator snapshot").derive(key))
    material.params.ciphertext_segment_size, material.params.derived_key_size = 65536, 32
    material.params.hkdf_hash_type = common_pb2.SHA256
    keyset = tink_pb2.Keyset(primary_key_id=1)
    entry = keyset.key.add(key_id=1, status=tink_pb2.ENABLED, output_prefix_type=tink_pb2.RAW)
    entry.key_data.type_url = "type.googleapis.com/google.crypto.tink.AesGcmHkdfStreamingKey"
    entry.key_data.value, entry.key_data.key_material_type = material.SerializeToString(), tink_pb2.KeyData.SYMMETRIC
    streaming_aead.register()
    handle = tink.proto_keyset_format.parse(keyset.SerializeToString(), secret_key_access.TOKEN)

    file = open(sys.argv[2], "rb")
    header = file.readline() + file.readline()
    with handle.primitive(streaming_aead.StreamingAead).new_decrypting_stream(io.BytesIO(file.read()), header) as stream:
        body = io.BytesIO(stream.read())
    sized = lambda: body.read(int.from_bytes(body.read(4), "big")).decode()
    while mark := body.read(1):
        if mark == b"T":
            section = json.loads(sized())
        else:
            print("|".join(sized() if body.read(1)[0] else "NULL" for _ in section["key"] + section["fields"]))
            for _ in section["marks"]:
                body.read(9 if body.read(1)[0] else 0)

    iv, ct, tag, aad = (base64.urlsafe_b64decode(json.loads(sys.argv[3])[m] + "==") for m in ("iv", "ct", "tag", "aad"))
    print(AESGCM(key).decrypt(iv, ct + tag, aad).decode(), aad.decode().split("\0"))
    """#

  @Test(arguments: Engine.allCases)
  func otherLibrariesOpenASnapshotAndAnEnvelope(_ engine: Engine) throws {
    let app = try Workspace(engine, Fixture.customers(3000) + "UPDATE customers SET name = NULL WHERE id = 2")
    let original = try app.lines("SELECT id, name, email FROM customers ORDER BY id")
    try app.migrator("run --batch-size 1000")
    let snapshot = try #require(try app.snapshots().first)
    #expect(snapshot.hasPrefix(engine.either(sqlite: "app.sqlite.snapshots/", postgres: "migrator-snapshots/")))
    #expect(try app.folder.permissions(of: snapshot) == 0o600)
    #expect(try app.folder.data(snapshot).count > 2 * 65536)
    let envelope = try app.text("SELECT email FROM customers WHERE id = 1")
    let python = try testSetting("MIGRATOR_TEST_PYTHON")
    let lines = try Subprocess.check([python, "-c", Self.reader, Fixture.key, app.folder[snapshot], envelope])
      .split(separator: "\n").map(String.init)
    let hasEveryRow = Array(lines.dropLast()) == original
    #expect(hasEveryRow, "\(lines.prefix(3))")
    #expect(lines.last == "hush1@example.com ['customers.email', 'text']")
  }

  @Test(arguments: Engine.allCases, Mishap.allCases)
  func anUnusableSnapshotIsNamedAndTheWorkGoesOn(_ engine: Engine, _ mishap: Mishap) throws {
    let app = try Workspace(engine)
    let before = try app.dump()
    try app.migrator("run --batch-size 5 --max-batches 1", exits: 4, saying: "--max-batches was reached")
    let snapshot = try #require(try app.snapshots().first)
    var bytes = try app.folder.data(snapshot)
    switch mishap {
    case .truncated: bytes.removeLast(40)
    case .altered: bytes[bytes.count - 40] ^= 1
    case .missing: break
    case .foreign:
      let other = try Workspace(.sqlite)
      try other.migrator("run")
      bytes = try other.folder.data(#require(try other.snapshots().first))
    }
    if mishap == .missing { try app.folder.remove(snapshot) } else { try app.folder.write(bytes, to: snapshot) }
    for command in ["run", "verify", "rollback"] {
      #expect(try app.migrator(command).warnings.contains("snapshot_\(mishap.rawValue)"), "\(command)")
    }
    try app.expectDump(before)
  }

  @Test(arguments: Engine.allCases)
  func noSnapshotIsRecordedAndLeavesNothingToRepairFrom(_ engine: Engine) throws {
    let app = try Workspace(engine)
    try app.migrator("run --no-snapshot")
    #expect(try app.snapshots() == [])
    let status = try app.migrator("status").json
    #expect(status["migrations"][0]["snapshot"]["status"] == "skipped")
    #expect(status["history"][0]["notes"][0].text.contains("no snapshot"))
    try app.execute("UPDATE customers SET name = substr(name, 1, 60) WHERE id = 1")
    #expect(try app.migrator("rollback --restore-damaged", exits: 1).warnings.contains("snapshot_missing"))
  }

  @Test(arguments: Engine.allCases)
  func aMovedSnapshotIsFoundWithSnapshotDir(_ engine: Engine) throws {
    let app = try Workspace(engine)
    try app.migrator("run --snapshot-dir first/place")
    try FileManager.default.moveItem(atPath: app.folder["first/place"], toPath: app.folder["second"])
    #expect(try app.migrator("verify").warnings == ["snapshot_missing"])
    #expect(try app.migrator("verify --snapshot-dir second").json["tables"][0]["rows_differing_from_snapshot"] == 0)
  }

  @Test func anImplicitRowidIsNoBasisForARepair() throws {
    let app = try Workspace(
      .sqlite, "CREATE TABLE t (v); INSERT INTO t VALUES ('hush a'), ('hush b')", policy: "t: {fields: [v]}")
    try app.migrator("run")
    try app.execute("DELETE FROM t WHERE rowid = 1; UPDATE t SET rowid = 1, v = substr(v, 1, 60)")
    try app.migrator("rollback --restore-damaged", exits: 1, saying: "values are left: 1 damaged")
    #expect(try app.text("SELECT v FROM t").hasPrefix("{"))
  }
}
