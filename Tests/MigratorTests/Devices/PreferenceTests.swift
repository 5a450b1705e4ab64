import Foundation
import Testing

struct PreferenceTests {
  private static let policy = """
    version: 1
    keychain: {service: test.vault}
    preferences:
      items: {done_flag: moved, secrets: [{path: "$[*].password", account: "{id}", label: Password}]}
    """

  private let app: Workspace
  private let keyring: SecretService

  init() throws {
    app = try Workspace(.sqlite)
    keyring = try SecretService()
    app.environment.merge(keyring.environment) { $1 }
    app.environment["MIGRATOR_DATABASE"] = "app.plist"
    try app.folder.write(Self.policy, to: "migrator.yaml")
    try app.folder.remove("app.sqlite")
  }

  private func write(_ items: String) throws {
    let list = """
      <?xml version="1.0" encoding="UTF-8"?>
      <plist version="1.0"><dict><key>items</key><string>\(items)</string>
      <key>ratio</key><real>7</real><key>launches</key><integer>1</integer><key>on</key><true/>
      <key>seen</key><array><date>2020-01-02T03:04:05Z</date><data>AAE=</data></array></dict></plist>
      """
    try app.folder.write(list, to: "app.plist")
  }

  private func items(_ count: Int) -> String {
    "[" + (1...count).map { #"{"id":"a\#($0)","password":"hush é \#($0)"}"# }.joined(separator: ",") + "]"
  }

  @Test func secretsGoAndComeBackAndAllElseKeepsItsType() throws {
    try write(items(3))
    try app.migrator("verify", exits: 1)
    try app.migrator("run")
    let moved = try app.folder.text("app.plist")
    for kept in ["<real>7", "<integer>1<", "<true/>", "<date>2020-01-02T03:04:05Z", "AAE=", "<key>moved<"] {
      #expect(moved.contains(kept))
    }
    for file in try app.folder.files() { #expect(try !app.folder.text(file).contains("hush"), "\(file)") }
    #expect(try keyring.secret(service: "test.vault", account: "a2") == "hush é 2")
    try app.migrator("verify")
    try app.migrator("rollback")
    #expect(try app.folder.text("app.plist").contains(items(3)))
    #expect(try keyring.secret(service: "test.vault", account: "a2") == nil)
  }

  @Test(arguments: ["run", "rollback"]) func aKillLeavesEachSecretInOnePlaceOrBoth(command: String) throws {
    try write(items(30))
    if command == "rollback" { try app.migrator("run") }
    let before = try keyring.secret(service: "test.vault", account: "a1")
    let work = try app.start(command)
    while try work.process.isRunning && keyring.secret(service: "test.vault", account: "a1") == before {}
    work.process.send(SIGKILL)
    try work.finish(exits: nil)
    let file = try app.folder.text("app.plist")
    for number in 1...30 where !file.contains("\"hush é \(number)\"") {
      #expect(try keyring.secret(service: "test.vault", account: "a\(number)") == "hush é \(number)")
    }
    try app.migrator(command)
    try app.migrator("rollback")
    #expect(try app.folder.text("app.plist").contains(items(30)))
  }

  @Test func finalizeRemovesWhatAKilledRollbackHasLeft() throws {
    try write(items(1))
    try app.migrator("run")
    try app.folder.write(items(1), to: "app.plist.migrator-new")
    try app.migrator("finalize --yes")
    #expect(try app.folder.files() == ["app.plist", "migrator.yaml"])
  }

  @Test func aSecretWhoseItemIsGoneIsKeptAndNamed() throws {
    try write(items(2))
    try app.migrator("run")
    try write(#"[{"id":"a1"}]"#)
    #expect(try app.migrator("rollback").json["message"].text.hasSuffix("stay in the keychain: a2"))
    #expect(try keyring.secret(service: "test.vault", account: "a2") == "hush é 2")
  }

  @Test func whatIsDamagedOrAmbiguousChangesNothing() throws {
    let twins = #"[{"id":"a","password":"hush 1"},{"id":"a","password":"hush 2"}]"#
    for text in [String(items(2).dropLast()), "</broken", twins, #"[{"password":"hush"}]"#] {
      try write(text)
      let before = try app.folder.data("app.plist")
      #expect(try app.migrator("run", exits: nil).status != 0)
      #expect(try app.folder.data("app.plist") == before)
    }
    #expect(try keyring.secret(service: "test.vault", account: "a") == nil)
  }
}
