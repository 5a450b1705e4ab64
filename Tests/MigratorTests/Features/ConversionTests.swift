import Foundation
import MigratorKit
import StoreAPI
import Testing

struct ConversionTests {
  private static let formats = [
    "format: envelope", "format: cryptokit", "format: cryptokit, container: json", "format: lockbox, into: sealed",
    "format: rails, digest: sha256", "format: prisma", "format: fernet", "format: laravel", "format: tink",
    "format: nip44",
  ]
  /// Each format is the start of one conversion, and the end of another.
  private static let pairs = zip(formats, formats.dropFirst() + formats.prefix(1)).map { [$0, $1] }

  private func workspace(_ engine: Engine, _ format: String) throws -> Workspace {
    let app = try Workspace(engine, Fixture.customers(12), policy: "customers: {fields: [name: {\(format)}]}")
    app.environment.merge(LibraryTests.keys) { $1 }
    return app
  }

  /// A table as an application's own library would have left it: encrypted, with one plaintext row, and no state of ours.
  private func foreignWorkspace(_ engine: Engine, _ format: String) throws -> Workspace {
    let app = try workspace(engine, format)
    try app.migrator("run --no-snapshot")
    if format.contains("into") {
      try app.execute("UPDATE customers SET name = sealed; ALTER TABLE customers DROP COLUMN sealed")
    }
    try app.execute(
      "ALTER TABLE customers DROP COLUMN encryption_version; UPDATE customers SET name = 'hush name 5' WHERE id = 5")
    try app.execute(StateTable.allCases.map { "DELETE FROM \(app.stateTable($0.rawValue));" }.joined())
    return app
  }

  private func expectNoPlaintext(in app: Workspace, sourceLocation: SourceLocation = #_sourceLocation) throws {
    let text = try app.text("SELECT * FROM (SELECT name FROM customers WHERE id <> 5) AS sealed")
    #expect(!text.contains("hush") && !text.contains("68757368"), sourceLocation: sourceLocation)
  }

  @Test func aSecondLayerIsNotStrandedUnderTheEarlierKey() throws {
    let app = try workspace(.sqlite, "format: fernet")
    try app.migrator("run")
    let token = try app.text("SELECT name FROM customers WHERE id = 1")
    let seal =
      "import os, sys; from cryptography.fernet import Fernet as F; "
      + "print(F(os.environ['FIELD_ENCRYPTION_KEY']).encrypt(sys.argv[1].encode()).decode(), end='')"
    let twice = try Subprocess.check(
      [testSetting("MIGRATOR_TEST_PYTHON"), "-c", seal, token], environment: LibraryTests.keys)
    try app.execute("UPDATE customers SET name = '\(twice)' WHERE id = 2")
    try app.setPolicy("customers: {fields: [name]}")
    try app.expectRefusal("run", exits: 3, saying: "as in row 2")
  }

  @Test(arguments: Engine.allCases, pairs)
  func theApplicationsCiphertextIsConvertedAndConvertedBack(_ engine: Engine, pair: [String]) throws {
    let app = try foreignWorkspace(engine, pair[0])
    let source = pair[0].replacing("into: sealed", with: "context: customers.sealed")
    try app.setPolicy("customers: {fields: [name: {\(pair[1]), from: {\(source)}}]}")
    try app.migrator("run --batch-size 4 --max-batches 1", exits: 4, saying: "--max-batches")
    try expectNoPlaintext(in: app)
    #expect(try app.migrator("run").json["counts"]["sealed"] == 12)
    try app.migrator("finalize --yes --no-scrub")
    #expect(try app.migrator("rollback").json["counts"]["reverted"] == 12)
    try expectNoPlaintext(in: app)

    try app.setPolicy("customers: {fields: [name: {\(pair[0] == "format: envelope" ? "" : "from: {\(source)}")}]}")
    try app.migrator("run")
    #expect(
      try (1...12).allSatisfy { try app.opened("SELECT name FROM customers WHERE id = \($0)") == "hush name \($0)" })
    #expect(try app.migrator("verify").json["counts"]["sealed"] == 12)
  }

  @Test(arguments: Engine.allCases)
  func aFieldOfOursGoesThroughEveryFormatAndAllTheWayBack(_ engine: Engine) throws {
    let app = try workspace(engine, "format: envelope")
    let before = try app.dump()
    for format in Self.formats.filter({ !$0.contains("into") && !$0.contains("prisma") }) + [
      "format: cryptokit", "format: lockbox, into: sealed", "bind: row, into: sealed",
    ] {
      try app.setPolicy("customers: {guard: true, fields: [name: {lookup: {}, \(format)}]}")
      #expect(try app.migrator("run").json["counts"]["encrypted"] == 12, "\(format)")
      try expectNoPlaintext(in: app)
      if format.contains("into") { try app.migrator("finalize --yes --no-scrub") }
    }
    #expect(try app.migrator("rollback").json["counts"]["reverted"] == 12)
    #expect(try app.migrator("export --decrypt --yes --out rows.jsonl").status == 0)
    #expect(try app.folder.text("rows.jsonl").contains("hush name 12"))
    try app.migrator("rollback --all")
    try app.expectDump(before)
  }

  @Test func theSameFormatMovesToAnotherKey() throws {
    let app = try workspace(.sqlite, "format: fernet")
    try app.migrator("run")
    app.environment.merge(["OLD_KEY": Fixture.key, "FIELD_ENCRYPTION_KEY": String(repeating: "B", count: 42) + "A="]) {
      $1
    }
    try app.migrator("run", exits: 2, saying: "wrong key")
    try app.setPolicy("customers: {fields: [name: {format: fernet, from: {format: fernet}}]}")
    try app.migrator("run", exits: 2, saying: "key_from")
    try app.setPolicy("customers: {fields: [name: {format: fernet, from: {format: fernet, key_from: OLD_KEY}}]}")
    try app.migrator("run --dry-run")
    #expect(try app.migrator("run").json["counts"]["encrypted"] == 12)
    #expect(try app.migrator("run", environment: ["OLD_KEY": nil]).rowsWritten == 0)
    #expect(
      try app.migrator("verify", environment: ["OLD_KEY": nil]).json["tables"][0]["rows_differing_from_snapshot"].int
        == 0)
    try app.migrator("rollback", exits: 2, saying: "OLD_KEY is not set", environment: ["OLD_KEY": nil])
    try app.migrator("rollback --all")
    #expect(try app.text("SELECT name FROM customers WHERE id = 3") == "hush name 3")
  }

  @Test(arguments: ["format: fernet", "format: lockbox, into: sealed"])
  func aWrongOldKeyBlocksBeforeAnyWrite(_ format: String) throws {
    let app = try foreignWorkspace(.sqlite, format)
    try app.setPolicy(
      "customers: {fields: [name: {from: {\(format.replacing("into: sealed", with: "context: customers.sealed"))}}]}")
    let before = try app.dump(.withState)
    let wrong = [
      "FIELD_ENCRYPTION_KEY": String(repeating: "B", count: 42) + "A=", "LOCKBOX_MASTER_KEY": Fixture.otherKey,
    ]
    #expect(try app.migrator("run", exits: 3, saying: "does not open", environment: wrong).blockers == ["wrong_key"])
    try app.expectDump(before)
  }

  @Test func aValueThatEitherFormatCannotHoldIsNamed() throws {
    let app = try workspace(.sqlite, "format: envelope")
    try app.execute("UPDATE customers SET name = '' WHERE id = 4")
    try app.migrator("run")
    try app.setPolicy("customers: {fields: [name: {format: nip44}]}")
    #expect(try app.migrator("run", exits: 3, saying: "row 4").blockers == ["lossy_format"])

    let other = try foreignWorkspace(.sqlite, "format: nip44")
    try other.setPolicy("customers: {fields: [name: {from: {format: nip44}}]}")
    try other.migrator("run")
    try other.execute("UPDATE customers SET name = '\(Fixture.sealed("", for: "customers.name"))' WHERE id = 4")
    #expect(try other.migrator("rollback", exits: 1, saying: "rejected").problems == ["rejected name 4"])
  }

  @Test func aRotationWaitsForAConversionAndMovesTink() throws {
    let app = try workspace(.sqlite, "format: cryptokit")
    try app.migrator("run")
    try app.setPolicy("customers: {fields: [name: {format: tink}]}")
    try app.migrator("run --batch-size 4 --max-batches 1", exits: 4, saying: "--max-batches")
    try app.folder.write(Fixture.otherKey, to: "new.key")
    try app.migrator("rotate --new-key-file new.key", exits: 3, saying: "being converted")
    try app.migrator("run")
    try app.execute("CREATE TABLE archive AS SELECT name FROM customers")
    try app.migrator("rotate --new-key-file new.key", exits: 1, saying: "archive.name")
    try app.execute("DROP TABLE archive")
    try app.migrator("rotate --new-key-file new.key")
    try app.migrator("rollback --all --key-file new.key")
    #expect(try app.text("SELECT name FROM customers WHERE id = 3") == "hush name 3")
  }

  private func fernetWorkspace(_ field: String = "", table: String = "") throws -> (app: Workspace, token: String) {
    let app = try foreignWorkspace(.sqlite, "format: fernet")
    try app.setPolicy("customers: {\(table)fields: [name: {\(field)from: {format: fernet}}]}")
    return (app, try app.text("SELECT name FROM customers WHERE id = 3"))
  }

  @Test func anImportedFieldStillGoesBackToItsLibrary() throws {
    let (app, _) = try fernetWorkspace()
    try app.migrator("run")
    try app.migrator("export --out rows.export")
    try app.folder.write("", to: "other.sqlite")
    try SQLiteConnection(path: app.folder["other.sqlite"]).execute(Fixture.emptyCustomers)
    try app.migrator("import rows.export --database other.sqlite")
    try app.migrator("run --database other.sqlite")
    #expect(try app.migrator("rollback --database other.sqlite").json["counts"]["reverted"] == 12)
  }

  @Test func tokensInsideADocumentAreABlocker() throws {
    let (app, token) = try fernetWorkspace()
    try app.execute("UPDATE customers SET name = json_object('a', '\(token)') WHERE id = 4")
    #expect(try app.migrator("run", exits: 3, saying: "row 4").blockers == ["already_encrypted"])
  }

  @Test(arguments: ["", "into: sealed, "])
  func rowsThatWhenLeavesOutAreConvertedToo(_ twin: String) throws {
    let (app, _) = try fernetWorkspace(twin + "when: 'id < 3', ")
    #expect(try app.migrator("run").json["counts"]["sealed"] == 11)
  }

  @Test func aLateTokenIsNeverTakenForPlaintextOrForSomebodyElses() throws {
    let (app, token) = try fernetWorkspace("foreign: keep, ", table: "key_per: id, ")
    try app.migrator("run --no-snapshot")
    try app.execute("UPDATE customers SET name = '\(token)' WHERE id = 3")
    try app.migrator("verify", exits: 1, saying: "set its key", environment: ["FIELD_ENCRYPTION_KEY": nil])
    try app.migrator("keys forget --owner 3 --yes", exits: 3, saying: "another format")

    let (twin, _) = try fernetWorkspace("into: sealed, ")
    try twin.migrator("run")
    try twin.execute("UPDATE customers SET name = '\(token.prefix(20))AAAAAAAA\(token.dropFirst(28))' WHERE id = 3")
    #expect(
      try twin.migrator("run --prefer plaintext", exits: 1, saying: "already").problems == ["already_encrypted name 3"])
    #expect(try twin.opened("SELECT sealed FROM customers WHERE id = 3") == "hush name 3")
  }

  @Test func aRestoredValueIsSealedInTheEarlierFormat() throws {
    let (app, _) = try fernetWorkspace()
    try app.migrator("run")
    try app.execute("UPDATE customers SET name = substr(name, 1, length(name) - 9) WHERE id = 5")
    try app.migrator("rollback --restore-damaged")
    #expect(try app.text("SELECT substr(name, 1, 5) FROM customers WHERE id = 5") == "gAAAA")
  }

  @Test func lockboxsOwnColumnIsConvertedWhereItIs() throws {
    let app = try workspace(.sqlite, "format: lockbox")
    try app.migrator("run --no-snapshot")
    try app.execute(StateTable.allCases.map { "DELETE FROM \(app.stateTable($0.rawValue));" }.joined())
    try app.setPolicy("customers: {fields: [name: {from: {format: lockbox}}]}")
    try app.migrator("run", exits: 3, saying: "into: name_ciphertext")
    try app.setPolicy("customers: {fields: [name: {into: name_ciphertext, from: {format: lockbox}}]}")
    try app.migrator("run")
    #expect(try app.opened("SELECT name_ciphertext FROM customers WHERE id = 3") == "hush name 3")
    #expect(try app.migrator("rollback").json["counts"]["reverted"] == 12)
  }

  @Test func anApplicationInSwiftReadsAndWritesAFormat() throws {
    let app = try workspace(.sqlite, "format: laravel")
    try app.migrator("run")
    let cipher = try LibraryCipher(.laravel(), table: "customers", column: "name", secrets: LibraryTests.keys)
    #expect(try cipher.open(Data(app.text("SELECT name FROM customers WHERE id = 3").utf8)) == "hush name 3")
    #expect(throws: MigratorError.self) { try cipher.open(Data("hush".utf8)) }
    try app.execute(
      "UPDATE customers SET name = '\(String(decoding: cipher.seal("hush new"), as: UTF8.self))' WHERE id = 3")
    try app.migrator("rollback")
    #expect(try app.text("SELECT name FROM customers WHERE id = 3") == "hush new")
  }
}
