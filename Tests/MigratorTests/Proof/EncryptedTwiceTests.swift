import Foundation
import Testing

/// Nothing is encrypted twice, or under a key that the application does not have.
struct EncryptedTwiceTests {
  private static let fernet = Data([0x80, 0, 0, 0, 0, 0x65] + [UInt8](repeating: 7, count: 67)).base64EncodedString()
  private static let laravel = Data(
    #"{"iv":"AAAAAAAAAAAAAAAAAAAAAA==","value":"AAAAAAAAAAAAAAAAAAAAAA==","mac":"00","tag":""}"#.utf8)
  private static let values = [
    "Fernet": fernet, "Laravel": laravel.base64EncodedString(),
    "Rails": #"{"p":"AAAA","h":{"iv":"AAAAAAAAAAAAAAAA","at":"AAAAAAAAAAAAAAAAAAAAAA=="}}"#,
    "Prisma": "v1.aesgcm256.0123abcd.AAAAAAAAAAAAAAAA.AAAAAAAAAAAAAAAAAAAAAAAAAAA=",
  ]

  @Test(arguments: Engine.allCases, values.keys.sorted())
  func oneValueOfAnotherLibraryBlocksAFirstRunAndIsLeftByALaterOne(_ engine: Engine, library: String) throws {
    let planting = "UPDATE people SET secret = '\(Self.values[library] ?? "")' WHERE id = 7"
    let app = try Workspace.people(engine, planting)
    try app.expectBlocked(by: "already_encrypted", saying: "holds \(library) ciphertext")
    try app.execute(
      "UPDATE people SET secret = 'gAAAA, hush, is how such a token starts, which this is not' WHERE id = 7")
    try app.migrator("run")
    try app.execute(planting)
    #expect(try app.migrator("run", exits: 1).problems == ["already_encrypted secret 7"])
    try app.migrator("rollback")
    #expect(try app.text("SELECT secret FROM people WHERE id = 7") == Self.values[library])
  }

  @Test(arguments: Engine.allCases)
  func anEnvelopeWithTextAroundItIsDamaged(_ engine: Engine) throws {
    let changes = [
      "'deleted-' || secret", "secret || ' (old)'", "upper(secret)", "lower(secret)", "'[' || secret || ']'",
      "substr(secret, 9)",
    ]
    let app = try Workspace.people(engine)
    try app.migrator("run")
    for (row, change) in changes.enumerated() {
      try app.execute("UPDATE people SET secret = \(change) WHERE id = \(row + 1)")
    }
    let before = try app.dump()
    #expect(try app.migrator("run", exits: 1).problems == (1...changes.count).map { "damaged secret \($0)" })
    try app.expectDump(before)
  }

  @Test(arguments: Engine.allCases)
  func aFieldInWhichNothingOpensNamesTheKey(_ engine: Engine) throws {
    let theirs = try Fixture.sealed("hush", for: "people.secret", key: Fixture.otherKey)
    let app = try Workspace.people(engine, "UPDATE people SET secret = '\(theirs)' WHERE id > 18")
    try app.expectBlocked(by: "wrong_key", saying: "whose id is \(try JSON(parsing: theirs)["kid"].text)")
    try app.migrator("run", environment: ["MIGRATOR_KEY": Fixture.otherKey])
  }

  @Test(arguments: Engine.allCases)
  func anOwnersRunIsHeldToTheirStoredValuesToo(_ engine: Engine) throws {
    let theirs = try Fixture.sealed("hush", for: "entries.body", key: Fixture.otherKey)
    let app = try Workspace(
      engine, Fixture.journal() + "; UPDATE entries SET body = '\(theirs)' WHERE id = 1", policy: Fixture.journalPolicy)
    let owner = try app.text("SELECT user_id FROM entries WHERE id = 1")
    try app.expectRefusal(
      "run --owner \(owner)", exits: 3, saying: "none opens under the key", environment: Fixture.asOwner)
  }

  @Test(arguments: Engine.allCases)
  func aTwinThatTakesItsPlaintextsNameIsNotEncryptedAgain(_ engine: Engine) throws {
    let app = try Workspace.people(engine, policy: Workspace.twinPolicy)
    try app.migrator("run")
    try app.execute("ALTER TABLE people DROP COLUMN secret; ALTER TABLE people RENAME COLUMN sealed TO secret")
    try app.expectBlocked(by: "missing_object", saying: "renamed_from: sealed")
    try app.setPolicy("people: {fields: {secret: {renamed_from: sealed}}}")
    try app.migrator("run")
    #expect(try app.opened("SELECT secret FROM people WHERE id = 2") == "hush2@example.com")
  }

  @Test(arguments: Engine.allCases)
  func damageIsNoPlaintextInAFormatWithNoMarker(_ engine: Engine) throws {
    let (type, blob) = engine.either(sqlite: ("blob", "randomblob(40)"), postgres: ("bytea", "sha512(i::text::bytea)"))
    let app = try Workspace(
      engine,
      "CREATE TABLE t (id integer PRIMARY KEY, v \(type)); INSERT INTO t SELECT i, \(blob) FROM \(Fixture.numbers(150))",
      policy: "t: {version_column: none, fields: {v: {format: cryptokit}}}")
    try app.expectBlocked(by: "lossy_format", saying: "into: v_ciphertext")
    try app.setPolicy("t: {fields: {v: {format: cryptokit}}}")
    try app.migrator("run --max-batches 1", exits: 4, saying: "--max-batches was reached")
    try app.execute("UPDATE t SET v = substr(v, 1, CASE id WHEN 1 THEN 50 ELSE 9 END) WHERE id < 3")
    for command in ["run", "rollback"] {
      #expect(try app.migrator(command, exits: 1).problems == ["damaged v 1", "damaged v 2"])
    }
  }
}
