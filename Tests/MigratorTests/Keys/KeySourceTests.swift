import Foundation
import Testing

/// Where keys and passphrases come from. None of it depends on the engine.
struct KeySourceTests {
  private let app: Workspace

  init() throws {
    app = try Workspace(.sqlite)
    try app.migrator("run")
    app.environment["MIGRATOR_KEY"] = nil
    try app.folder.write(Fixture.key + "\n", to: "app.key")
    chmod(app.folder["app.key"], 0o600)
  }

  @Test func aKeyCommandSharesStandardErrorButNoInputSecretOrSignalMask() throws {
    let command = "cat > input; env > variables; echo unlocking >&2; cat app.key"
    let variables = [
      "MIGRATOR_KEY_COMMAND": command, "MIGRATOR_PASSPHRASE": "hush", "PGPASSWORD": "hush",
      "LOCKBOX_MASTER_KEY": "hush",
      "VAULT_TOKEN": "its own",
    ]
    let sealed = try app.migrator("encrypt --field customers.name", environment: variables, input: "a value")
    #expect(try app.opened("SELECT '\(sealed.json["value"].text)'") == "a value")
    #expect(try app.folder.text("input") == "" && sealed.standardError.contains("unlocking"))
    let seen = try app.folder.text("variables")
    #expect(seen.contains("its own") && !seen.contains("hush") && !seen.contains("MIGRATOR_"))

    let status = try app.migrator(
      "verify", environment: ["MIGRATOR_KEY_COMMAND": "cat app.key; exec cat /proc/self/status >&2"])
    let masks = status.standardError.matches(of: /Sig(?:Blk|Ign):\s*(\w+)/).map { UInt64($0.1, radix: 16) }
    // The C library keeps signals past the 31st for itself.
    #expect(masks.map { $0.map { $0 & 0x7FFF_FFFF } } == [0, 0])
  }

  @Test(arguments: [
    ("cat app.key; exit 3 # hush", "exited with status 3"), ("echo hush", "the key command's output"),
    ("true", "is empty"), ("yes hush", "longer than 4096"), ("kill $$", "ended by signal 15"),
  ])
  func aKeyCommandThatFailsIsNotRepeated(command: String, message: String) throws {
    try app.expectRefusal("verify", saying: message, environment: ["MIGRATOR_KEY_COMMAND": command])
  }

  @Test func aFlagBeatsAVariableAndAKeyBeatsAPassphrase() throws {
    app.environment["MIGRATOR_KEY"] = Fixture.key
    try app.wrapKey()
    try app.folder.write(Fixture.passphrase, to: "passphrase")
    try app.folder.write("cat app.key", to: "script")
    chmod(app.folder["script"], 0o700)
    let wrong = ["MIGRATOR_KEY": Fixture.otherKey, "MIGRATOR_KEY_COMMAND": "false", "MIGRATOR_PASSPHRASE": "hush"]
    for flag in ["--key-file app.key", "--key-command ./script", "--passphrase-file passphrase"] {
      try app.migrator("verify \(flag)", environment: wrong)
    }
    try app.expectRefusal("verify", saying: "wrong key", environment: ["MIGRATOR_KEY": Fixture.otherKey])
    try app.expectRefusal("verify", saying: "both given", environment: wrong)
    try app.expectRefusal("verify --key-file app.key --key-command ./script", saying: "both given")
    try app.migrator("status", environment: wrong)
  }

  @Test func aSecretFileThatOthersCanReadIsWarnedOf() throws {
    try app.folder.write(Fixture.passphrase, to: "passphrase")
    try app.migrator("keys init --key-file app.key --passphrase-file passphrase")
    for (flag, file) in ["--key-file": "app.key", "--passphrase-file": "passphrase"] {
      for mode: mode_t in [0o600, 0o640, 0o604] {
        chmod(app.folder[file], mode)
        #expect(try app.migrator("run \(flag) \(file)").warnings.contains("key_file_permissions") == (mode != 0o600))
      }
    }
    let piped = try app.migrator("run --key-file /dev/stdin", through: ["sh", "-c", #"cat app.key | "$@""#, "sh"])
    #expect(!piped.warnings.contains("key_file_permissions"))
  }

  @Test func aPassphraseFileThatIsNotOneLineOfTextIsNamed() throws {
    let files: [String: Data?] = [
      "is empty": Data("\n".utf8), "more than one line": Data("hush\nhush".utf8), "UTF-16": "hush".data(using: .utf16),
      "not UTF-8": "hush ö".data(using: .isoLatin1), "longer than": Data(repeating: 65, count: 5000),
    ]
    for (message, contents) in files {
      try app.folder.write(#require(contents), to: "passphrase")
      try app.expectRefusal("verify --passphrase-file passphrase", saying: message)
    }
    try app.expectRefusal("verify --passphrase-file hush", saying: "cannot read the passphrase file")
  }

  @Test func theKeyComesFromARealKeyring() throws {
    let keyring = try SecretService()
    defer { withExtendedLifetime(keyring) {} }
    let session = """
      set -e
      secret-tool store --label migrator service migrator database app < app.key
      rm app.key
      "$@" --key-command 'secret-tool lookup service migrator database app'
      """
    let output = try app.migrator("verify", environment: keyring.environment, through: ["sh", "-c", session, "sh"])
    #expect(output.json["counts"]["sealed"] == 40)
  }
}
