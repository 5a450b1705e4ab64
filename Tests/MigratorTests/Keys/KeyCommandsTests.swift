import FieldCrypto
import Foundation
import MigratorKit
import Testing

/// The `keys` commands.
struct KeyCommandsTests {
  private let new = ["MIGRATOR_NEW_PASSPHRASE": Fixture.otherPassphrase]
  private let other = ["MIGRATOR_PASSPHRASE": Fixture.otherPassphrase]

  @Test(arguments: Engine.allCases)
  func everyWayInOpensTheSameData(_ engine: Engine) async throws {
    let app = try Workspace(engine, policy: "customers: {fields: {name: {}, email: {lookup: {}}}}")
    let before = try app.dump()
    app.environment["MIGRATOR_KEY"] = nil
    let code = try app.wrapKey()
    try app.migrator("run --dry-run")
    try app.migrator("run")
    try app.migrator("keys add --label second --kdf pbkdf2", environment: new)
    let key = try app.exportedKey()
    try app.folder.write(key, to: "app.key")
    try app.folder.write("\u{FEFF}\(Fixture.otherPassphrase)\r\n", to: "passphrase")
    app.environment["MIGRATOR_PASSPHRASE"] = nil
    let third = "hush, from the code"
    try app.migrator("keys recover", environment: ["MIGRATOR_NEW_PASSPHRASE": third], input: code.lowercased() + "\n")

    let stored = try app.text("SELECT email FROM customers WHERE id = 3")
    let ways: [(flags: String, variables: [String: String])] = [
      ("", ["MIGRATOR_PASSPHRASE": "hush, correct ho\u{308}rse"]), ("--passphrase-file passphrase", [:]),
      ("", ["MIGRATOR_PASSPHRASE": third]), ("--key-file app.key", [:]), ("", ["MIGRATOR_KEY": key]),
      ("", ["MIGRATOR_KEY_COMMAND": "cat app.key"]),
    ]
    for (flags, variables) in ways {
      #expect(try app.migrator("verify \(flags)", environment: variables).json["counts"]["sealed"] == 40)
      let opened = try app.start(
        "decrypt --field customers.email \(flags)", json: false, environment: variables, input: stored)
      #expect(try opened.process.wait().standardOutput == "hush3@example.com\n")
    }
    let index = try app.migrator("lookup customers.email", environment: other, input: "hush3@example.com").json["index"]
    #expect(try index.text == app.text("SELECT email_bidx FROM customers WHERE id = 3"))
    try app.migrator("encrypt --file migrator.yaml --out sealed", environment: other)
    try app.migrator("decrypt --file sealed --out opened --key-file app.key")

    try await failure(.usage) { try await Migrator(database: app.location, credential: .passphrase("no")).verify() }
    try await Migrator(database: app.location, credential: .passphrase(Fixture.passphrase)).rollback()
    try app.expectDump(before)
  }

  @Test(arguments: Engine.allCases)
  func initWrapsTheKeyInUseAndNeverMakesAnother(_ engine: Engine) throws {
    let app = try Workspace(engine)
    try app.expectRefusal("keys init", saying: "no new passphrase")
    try app.migrator("run")
    let passphraseAlone = ["MIGRATOR_KEY": nil, "MIGRATOR_PASSPHRASE": Fixture.passphrase]
    try app.expectRefusal("verify", saying: "has no passphrase", environment: passphraseAlone)
    try app.expectRefusal("keys add", saying: "keys init", environment: new)
    try app.expectRefusal("keys init", saying: "was not given", environment: passphraseAlone)
    try app.expectRefusal(
      "keys init", saying: "wrong key", environment: new.merging(["MIGRATOR_KEY": Fixture.otherKey]) { $1 })
    try app.wrapKey()
    #expect(try app.exportedKey() == Fixture.key + "\n")
    #expect(try app.exportedKey("--lookup") == "iXN1/F/igxJp02WHWfjDD1nW7gynH2xJ8o9ZAyTUVaE=\n")
    try app.expectRefusal("keys init", saying: "already has")
    try app.expectRefusal("verify", saying: "no passphrase was given", environment: ["MIGRATOR_PASSPHRASE": nil])
    try app.expectRefusal("plan", saying: "wrong passphrase", environment: other)
    try app.migrator("plan", environment: ["MIGRATOR_PASSPHRASE": nil], through: Workspace.withoutTerminal)
  }

  @Test(arguments: Engine.allCases)
  func passwdTouchesNoRowAndEndsTheOldPassphrase(_ engine: Engine) throws {
    let app = try Workspace(engine)
    try app.wrapKey(flags: "--kdf pbkdf2 --label ada")
    try app.migrator("run")
    let (before, id) = (try app.dump(), try app.slots("passphrase")[0])
    let old = try JSON(parsing: app.record(ofSlot: id))
    let slot = try app.migrator("keys passwd", environment: new).json["added"][0]
    #expect([slot["id"].text, slot["label"].text, slot["kdf"].text] == [id, "ada", "pbkdf2-sha256"])
    #expect(try JSON(parsing: app.record(ofSlot: id))["publicKey"] != old["publicKey"])
    try app.expectDump(before)
    try app.expectRefusal("verify", saying: "wrong passphrase")
    try app.expectRefusal("keys add", saying: "already opens", environment: other.merging(new) { $1 })
    try app.migrator("verify", environment: other)
    let history = try app.migrator("status").json["history"]
    #expect(history.each("command") == ["keys init", "run", "keys passwd", "unlock"])
    #expect(history.each("status") == ["done", "done", "done", "refused"])
  }

  @Test(arguments: Engine.allCases)
  func aRecoveryCodeReplacesAForgottenPassphrase(_ engine: Engine) throws {
    let app = try Workspace(engine)
    let first = try app.wrapKey()
    let firstSlot = try app.slots("recovery")[0]
    let second = try app.migrator("keys add --recovery").json["recovery_code"].text
    try app.migrator("keys remove \(firstSlot)")
    try app.expectRefusal("keys recover", saying: "wrong recovery code", environment: new, input: first)
    try app.expectRefusal("keys recover", saying: "has a typo", environment: new, input: String(second.dropLast()))
    try app.migrator("keys recover", environment: new.merging(["MIGRATOR_RECOVERY_CODE": second]) { $1 })
    try app.expectRefusal("keys export", saying: "wrong passphrase")
    #expect(try app.exportedKey(passphrase: Fixture.otherPassphrase) == Fixture.key + "\n")
  }

  @Test(arguments: Engine.allCases)
  func theLastWayInStaysUntilAPurge(_ engine: Engine) throws {
    let app = try Workspace(engine)
    let before = try app.dump(.withState)
    try app.wrapKey()
    let (passphrase, recovery) = (try app.slots("passphrase")[0], try app.slots("recovery")[0])
    try app.expectRefusal("keys remove \(recovery)", saying: "wrong passphrase", environment: other)
    try app.expectRefusal("keys remove hush", saying: "no such slot")
    try app.migrator("keys remove \(recovery)")
    try app.expectRefusal("keys remove \(passphrase)", saying: "no sound way")
    try app.expectRoundTrip(sealing: 40)
    try app.expectRefusal("run", saying: "wrong key", environment: ["MIGRATOR_KEY": Fixture.otherKey])
    try app.expectRoundTrip(sealing: 40)
    #expect(try app.migrator("rollback --all --purge").json["message"].text.contains("the wrapped keys"))
    try app.expectDump(before)
    #expect(try app.snapshots() == [])
  }

  @Test(arguments: Engine.allCases)
  func aCodeThatCannotBePrintedIsWithdrawn(_ engine: Engine) throws {
    let app = try Workspace(engine)
    let full = ["sh", "-c", #"exec "$@" >/dev/full"#, "sh"]
    let output = try app.migrator("keys init", exits: 1, json: false, environment: new, through: full)
    #expect(output.standardError.contains("keys add --recovery"))
    #expect(try app.slots("recovery") == [])
    app.environment["MIGRATOR_KEY"] = nil
    #expect(try app.exportedKey(passphrase: Fixture.otherPassphrase) == Fixture.key + "\n")
  }

  @Test(arguments: Engine.allCases)
  func afterAnyFaultExactlyOnePassphraseOpens(_ engine: Engine) throws {
    let app = try Workspace(engine, on: engine == .postgres ? PostgresServer() : nil)
    try app.wrapKey()
    var (current, next) = (Fixture.passphrase, Fixture.otherPassphrase)
    var changes: Set<Bool> = []
    // A stride, since each step derives several keys.
    for step in stride(from: 1, to: .max, by: engine.either(sqlite: 4, postgres: 2)) {
      let fault = "\(["kill", "fail", "drop"][step % 3]):\(step)"
      let variables = ["MIGRATOR_PASSPHRASE": current, "MIGRATOR_NEW_PASSPHRASE": next, "MIGRATOR_FAULT": fault]
      let old = try app.lines("SELECT record FROM \(app.slotTable) ORDER BY name")
      let output = try app.migrator("keys passwd", exits: nil, environment: variables)
      guard output.standardError.contains("fault injected") else { break }
      let hasChanged = try app.lines("SELECT record FROM \(app.slotTable) ORDER BY name") != old
      #expect(output.status != 0 || hasChanged, "\(fault)")
      if hasChanged { swap(&current, &next) }
      changes.insert(hasChanged)
      #expect(try app.exportedKey(passphrase: current) == Fixture.key + "\n", "\(fault)")
      #expect(try app.int("SELECT count(*) FROM \(app.slotTable)") == 2, "\(fault)")
      if engine == .postgres {
        try waitUntil("the runner is gone") { try app.migrator("status").json["is_running"] == false }
      }
    }
    #expect(changes == [false, true])
  }
}
