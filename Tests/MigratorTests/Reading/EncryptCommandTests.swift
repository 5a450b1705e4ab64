import Foundation
import Testing

struct EncryptCommandTests {
  private static let alone: [String: String?] = ["MIGRATOR_DATABASE": nil]

  @Test(arguments: Engine.allCases)
  func aValueGoesByTheRecordedSettings(_ engine: Engine) throws {
    let app = try Workspace(
      engine, Fixture.customers() + "UPDATE customers SET email = 'ada' WHERE id = 1",
      policy: "customers: {fields: {email: {bind: row}, name: {bind: none}}}")
    try app.migrator("run")
    let stored = try app.text("SELECT email FROM customers WHERE id = 1")
    #expect(try app.migrator("decrypt --field customers.email --row 1", input: stored).json["value"].text == "ada")
    try app.migrator(
      "decrypt --field customers.email --row 2", exits: 1, saying: "sealed for another place", input: stored)
    for flags in ["", "--row 1 --row 2", "--row 1 --bind none"] {
      try app.migrator("decrypt --field customers.email \(flags)", exits: 2, saying: "has `bind: row`", input: stored)
    }
    try app.migrator(
      "encrypt --field customers.name", exits: 2, saying: "wrong key", environment: ["MIGRATOR_KEY": Fixture.otherKey])
    #expect(try app.migrator("encrypt --field customers.nome", input: "a").standardError.contains("has not recorded"))

    let email = try app.migrator("encrypt --field customers.email --row 2", input: "grace\n").json["value"].text
    let name = try app.migrator("encrypt --field customers.name", input: "Grace").json["value"].text
    try app.execute("UPDATE customers SET email = '\(email)', name = '\(name)' WHERE id = 2")
    try app.migrator("verify")
    try app.migrator("rollback")
    #expect(try app.text("SELECT name, email FROM customers WHERE id = 2") == "Grace|grace")
  }

  @Test(arguments: ["format: cryptokit, encoding: raw", "format: lockbox", "paths: ['$.a']"])
  func aPipeThroughBothCommandsUsesTheRecordedFormat(_ settings: String) throws {
    let app = try Workspace(
      .sqlite, #"CREATE TABLE t (id integer PRIMARY KEY, c text); INSERT INTO t VALUES (1, '{"a":"b"}')"#,
      policy: "t: {fields: {c: {\(settings)}}}")
    app.environment["LOCKBOX_MASTER_KEY"] = Fixture.otherKey
    try app.migrator("run")
    let pipe = ["sh", "-c", #""$0" encrypt "$@" | tee stored | "$0" decrypt "$@""#]
    let output = try app.migrator("--field t.c", json: false, input: #"{"a":"secret"}"#, through: pipe)
    #expect(output.standardOutput == #"{"a":"secret"}"# + "\n")
    let stored = try app.folder.text("stored")
    #expect(!stored.contains("secret") && !stored.hasPrefix(#"{"v":1"#))
  }

  @Test(arguments: [
    ("", "a\n", "a"), ("", "a\r\n", "a"), ("", "a\nb\n\n", "a\nb\n"), ("", "", ""), ("--raw", "a\n", "a\n"),
    ("--type int", "-42\n", "-42"), ("--type real", "1.5", "1.5"), ("--type json", "[1, {}]\n", "[1, {}]"),
  ])
  func oneFinalNewlineIsRemovedAndAdded(flags: String, input: String, value: String) throws {
    let app = try Workspace(.sqlite)
    func output(_ line: String, _ input: String) throws -> String {
      try app.migrator(line + " --field t.c", json: false, environment: Self.alone, input: input).standardOutput
    }
    let stored = try output("encrypt \(flags)", input)
    #expect(try output("decrypt --raw", stored) == value)
    #expect(try output("decrypt", stored) == value + "\n")
  }

  @Test func theKeyAloneIsEnoughAndBadInputIsRefused() throws {
    let app = try Workspace(.sqlite)
    app.environment["MIGRATOR_DATABASE"] = nil
    try app.folder.remove("migrator.yaml")
    let stored = try app.migrator("encrypt --field billing.t.c --type blob", input: "hush\n").json["value"].text
    #expect(try app.migrator("decrypt --field t.c", input: stored).json["base64"].text == "aHVzaAo=")
    try app.migrator("decrypt --field t.d", exits: 1, saying: "sealed for another place", input: stored)
    try app.migrator("decrypt --field t.c", exits: 1, saying: "altered or cut off", input: String(stored.dropLast(30)))
    try app.migrator("decrypt --field t.c", exits: 1, saying: "not encrypted in this field's format", input: "hush")
    try app.migrator(
      "decrypt --field t.c", exits: 2, saying: "under another key", environment: ["MIGRATOR_KEY": Fixture.otherKey],
      input: stored)
    try app.migrator(
      "decrypt --field t.c", exits: 2, saying: "no key was given", environment: ["MIGRATOR_KEY": nil], input: stored)
    try app.migrator("encrypt --field t.c", exits: 2, saying: "already encrypted", input: stored)
    let reasons = [
      "--field t.c --type int": "not of the type int", "--field t.c --type real": "not of the type real",
      "--field t.c --type json": "not of the type json", "--field t.c --type hush": "--type takes",
      "": "neither a field nor a pair of files", "--file a": "neither a field nor a pair of files",
      "--field hush": "takes TABLE.COLUMN", "--field t.c --out b": "cannot be used with --out",
      "--field t.c --bind row": "go together",
    ]
    for (flags, reason) in reasons {
      try app.migrator("encrypt \(flags)", exits: 2, saying: reason, input: "hush")
    }
  }

  @Test func aFileComesBackWholeOrNotAtAll() throws {
    let app = try Workspace(.sqlite)
    let content = Data(String(repeating: "hush ", count: 40_000).utf8)
    try app.folder.write(content, to: "plain")
    try app.migrator("encrypt --file plain --out sealed")
    try app.migrator("decrypt --file sealed --out opened")
    #expect(try app.folder.data("opened") == content && app.folder.permissions(of: "opened") == 0o600)
    let sealed = try app.folder.data("sealed")
    try app.folder.write(sealed.dropLast(1000), to: "cut")

    let files = try app.folder.files()
    try app.migrator("decrypt --file cut --out new", exits: 1, saying: "does not authenticate")
    try app.migrator("decrypt --file plain --out new", exits: 1, saying: "does not start with the header")
    try app.migrator(
      "decrypt --file sealed --out new", exits: 1, saying: "File too large", through: ["prlimit", "--fsize=100000"])
    try app.migrator(
      "decrypt --file sealed --out new", exits: 2, saying: "which was not given",
      environment: ["MIGRATOR_KEY": Fixture.otherKey])
    try app.migrator("decrypt --file absent --out new", exits: 2, saying: "cannot read absent")
    try app.migrator("encrypt --file plain --out sealed", exits: 2, saying: "is never overwritten")
    #expect(try app.folder.files() == files && app.folder.data("sealed") == sealed)
  }

  @Test(arguments: [SIGINT, SIGTERM, SIGKILL])
  func aSignalLeavesNoFile(_ signal: Int32) throws {
    let app = try Workspace(.sqlite)
    try app.folder.write(Data(count: 1_000_000), to: "plain")
    try app.migrator("encrypt --file plain --out sealed")
    let files = try app.folder.files()
    try #require(mkfifo(app.folder["pipe"], 0o600) == 0)
    let pipe = open(app.folder["pipe"], O_RDWR | O_NONBLOCK | O_CLOEXEC)
    defer { close(pipe) }

    // This is many times what a pipe holds, so once it is taken, plaintext has been written.
    var rest = try app.folder.data("sealed").dropLast(1000)
    let decryption = try app.start("decrypt --file pipe --out opened")
    try waitUntil("the input is read") {
      rest = rest.dropFirst(max(0, write(pipe, Array(rest.prefix(65_536)), min(rest.count, 65_536))))
      return rest.isEmpty
    }
    decryption.process.send(signal)
    try decryption.finish(exits: 128 + signal)
    #expect(try app.folder.files() == files)
  }

  @Test func tinkOpensAFileAsTheFormatDescribesIt() throws {
    let app = try Workspace(.sqlite)
    try app.folder.write(String(repeating: "a", count: 150_000), to: "plain")
    try app.migrator("encrypt --file plain --out sealed")
    let script = """
      import sys, tink
      from cryptography.hazmat.primitives.hashes import SHA256
      from cryptography.hazmat.primitives.kdf.hkdf import HKDF
      from tink import secret_key_access, streaming_aead
      from tink.proto import aes_gcm_hkdf_streaming_pb2 as stream, common_pb2, tink_pb2
      streaming_aead.register()
      key = stream.AesGcmHkdfStreamingKey(
          key_value=HKDF(SHA256(), 32, None, b"migrator file").derive(bytes(range(32))),
          params=dict(ciphertext_segment_size=65536, derived_key_size=32, hkdf_hash_type=common_pb2.SHA256))
      data = dict(type_url="type.googleapis.com/" + key.DESCRIPTOR.full_name, value=key.SerializeToString(),
                  key_material_type=tink_pb2.KeyData.SYMMETRIC)
      keyset = tink_pb2.Keyset(primary_key_id=1, key=[
          dict(key_data=data, status=tink_pb2.ENABLED, key_id=1, output_prefix_type=tink_pb2.RAW)])
      handle = tink.proto_keyset_format.parse(keyset.SerializeToString(), secret_key_access.TOKEN)
      file = open(sys.argv[1], "rb")
      header = file.readline() + file.readline()
      plain = handle.primitive(streaming_aead.StreamingAead).new_decrypting_stream(file, header).read()
      print(header.decode(), plain == b"a" * 150_000, sep="")
      """
    let printed = try Subprocess.check([testSetting("MIGRATOR_TEST_PYTHON"), "-c", script, app.folder["sealed"]])
    #expect(printed == "migrator file 1\n{\"kid\":\"adc96becf40c1fd1\"}\nTrue\n")
  }
}
