import Testing

/// What run, verify and rollback do with each class of stored value. Row 7's email is the odd one.
struct ValueClassTests {
  /// With no value that opens, the key would be taken for the wrong one.
  private static func oneOfOurs() throws -> String {
    "UPDATE customers SET name = '\(try Fixture.sealed("hush name 1", for: "customers.name"))' WHERE id = 1"
  }

  private static let odd = "SELECT email FROM customers WHERE id = 7"

  private func encrypted(_ engine: Engine, thenSettingEmailTo value: String) throws -> (Workspace, original: Dump) {
    let app = try Workspace(engine)
    let original = try app.dump()
    try app.migrator("run")
    try app.execute("UPDATE customers SET email = \(value) WHERE id = 7")
    return (app, original)
  }

  /// `run` and `verify` name the row and leave it, and `run` still finishes the other rows.
  private func expectReported(as kind: String, in app: Workspace) throws {
    let stored = try app.text(Self.odd)
    #expect(try app.migrator("verify", exits: 1).problems == ["\(kind) email 7"])
    #expect(try app.migrator("plan").warnings.contains("unreadable_values"))
    try app.execute("UPDATE customers SET name = 'hush name 9' WHERE id = 9")
    #expect(try app.migrator("run", exits: 1).problems == ["\(kind) email 7"])
    #expect(try app.opened("SELECT name FROM customers WHERE id = 9") == "hush name 9")
    #expect(try app.text(Self.odd) == stored)
  }

  @Test(arguments: Engine.allCases)
  func plaintextIsAFaultThatRollbackLeaves(_ engine: Engine) throws {
    let (app, original) = try encrypted(engine, thenSettingEmailTo: "'hush7@example.com'")
    #expect(try app.migrator("verify", exits: 1).problems == ["plaintext email 7"])
    #expect(try app.migrator("rollback").json["counts"]["decrypted"] == 39)
    try app.expectDump(original)
  }

  @Test(arguments: Engine.allCases)
  func aValueThatTheApplicationSealedIsNotSealedTwice(_ engine: Engine) throws {
    let envelope = try Fixture.sealed("hush early", for: "customers.name")
    let app = try Workspace(engine, Fixture.customers() + "UPDATE customers SET name = '\(envelope)' WHERE id = 7")
    #expect(try app.migrator("run").json["counts"]["encrypted"] == 39)
    #expect(try app.text("SELECT name FROM customers WHERE id = 7") == envelope)
    try app.migrator("rollback")
    #expect(try app.text("SELECT name FROM customers WHERE id = 7") == "hush early")
  }

  @Test(arguments: Engine.allCases)
  func aMisplacedValueIsDecryptedOnlyWhenAccepted(_ engine: Engine) throws {
    let (app, _) = try encrypted(engine, thenSettingEmailTo: "name")
    try expectReported(as: "misplaced", in: app)
    #expect(try app.migrator("rollback", exits: 1).problems == ["misplaced email 7"])
    #expect(try app.dump().sealed == 1)
    #expect(try app.lines("SELECT id FROM customers WHERE encryption_version = 1") == ["7"])
    try app.migrator("rollback --accept-misplaced")
    #expect(try app.text(Self.odd) == "hush name 7")
  }

  @Test(arguments: Engine.allCases, ["substr(email, 1, 60)", #"replace(email, '"ct":"', '"ct":"AAAA')"#])
  func aDamagedValueComesBackFromTheSnapshotOnlyWhenAsked(_ engine: Engine, damage: String) throws {
    let (app, original) = try encrypted(engine, thenSettingEmailTo: damage)
    try expectReported(as: "damaged", in: app)
    #expect(try app.migrator("rollback", exits: 1).problems == ["damaged email 7"])
    #expect(try app.migrator("status").json["key_id"] != .null)
    #expect(try app.migrator("rollback --restore-damaged").problems == ["restored email 7"])
    try app.expectDump(original)
  }

  @Test(arguments: Engine.allCases)
  func aForeignValueIsReportedUnlessKeptAndRollbackLeavesIt(_ engine: Engine) throws {
    let foreign = try Fixture.sealed("hush", for: "customers.name", key: Fixture.otherKey)
    let app = try Workspace(engine, Fixture.customers() + "UPDATE customers SET name = '\(foreign)' WHERE id = 7")
    let original = try app.dump()
    try app.execute(Self.oneOfOurs())
    #expect(try app.migrator("run", exits: 1).problems == ["foreign name 7"])
    #expect(try app.migrator("verify", exits: 1).problems == ["foreign name 7"])
    #expect(try app.dump().sealed == 39)
    try app.setPolicy("customers: {fields: [{name: {foreign: keep}}, email]}")
    try app.migrator("run")
    #expect(try app.migrator("verify").json["counts"]["kept"] == 1)
    try app.migrator("rollback")
    try app.expectDump(original)
  }

  @Test(arguments: Engine.allCases)
  func lookalikesAreEncryptedWhenAssumedPlaintextAndComeBackExactly(_ engine: Engine) throws {
    let foreign = try Fixture.sealed("hush", for: "customers.name", key: Fixture.otherKey)
    let lookalikes = """
      UPDATE customers SET name = '\(foreign)' WHERE id = 7;
      UPDATE customers SET name = '{"v":1,"alg":"AES-GCM-256", hush' WHERE id = 8
      """
    let app = try Workspace(engine, Fixture.customers() + lookalikes)
    let original = try app.dump()
    try app.execute(Self.oneOfOurs())
    #expect(try app.migrator("run", exits: 1).problems == ["damaged name 8", "foreign name 7"])
    try app.migrator("run --assume-plaintext")
    #expect(try app.migrator("verify").json["counts"]["sealed"] == 40)
    try app.migrator("rollback")
    try app.expectDump(original)
  }
}
