import FieldCrypto
import Testing

struct RotationTests {
  private static let rotate = "rotate --new-key-file new.key"
  private let new = ["MIGRATOR_KEY": Fixture.otherKey]
  private let oldID = "adc96becf40c1fd1"

  private func migrated(_ engine: Engine, _ sql: String = Fixture.customers(), policy: String = Fixture.customersPolicy)
    throws -> (Workspace, original: Dump)
  {
    let app = try Workspace(engine, sql, policy: policy)
    let original = try app.dump()
    try app.migrator("run")
    try app.folder.write(Fixture.otherKey, to: "new.key")
    return (app, original)
  }

  private func keys(of app: Workspace) throws -> [String] { try app.migrator("status").json["keys"].each("status") }

  @Test(arguments: Engine.allCases)
  func everyKindOfFieldMovesAndStillRollsBackExactly(_ engine: Engine) throws {
    let sql = #"""
      CREATE TABLE t (id integer PRIMARY KEY, a text UNIQUE, b integer, c text, d text, doc text);
      INSERT INTO t VALUES (1, 'hush a', 7, 'hush c', 'hush d', '[{"k":"x","p":"hush\u00e9\/"},{"k":"y","p":"open"}]'),
        (2, NULL, NULL, '', NULL, NULL)
      """#
    let policy = """
      t: {guard: true, fields: {a: {lookup: {}}, b: {bind: row}, c: {into: c_ct}, d: {format: cryptokit},
        doc: {paths: ['$[?@.k=="x"].p']}}}
      """
    let (app, original) = try migrated(engine, sql, policy: policy)
    let index = try app.text("SELECT a_bidx FROM t WHERE id = 1")
    #expect(try app.migrator(Self.rotate).json["counts"]["rotated"] == 6)
    #expect(try !app.text("SELECT * FROM t").contains(oldID))
    #expect(try app.migrator("lookup t.a", environment: new, input: "hush a").json["index"].text == index)
    let verified = try app.migrator("verify", environment: new)
    #expect(verified.warnings == [] && verified.json["tables"][0]["rows_differing_from_snapshot"] == 0)
    try app.migrator("verify", exits: 2, saying: "wrong key")
    try app.migrator("rollback", environment: new)
    try app.expectDump(original)
  }

  @Test(arguments: Engine.allCases)
  func killedAtRandomPointsItEndsWithEveryValueUnderTheNewKey(_ engine: Engine) throws {
    let (app, original) = try migrated(engine, Fixture.customers(60))
    var random = SeededGenerator(state: 7)
    var kills = 0
    var reach = 20
    while true {
      let fault = ["MIGRATOR_FAULT": "kill:\(random.number(in: reach - 19..<reach))"]
      let status = try app.migrator("\(Self.rotate) --batch-size 5", exits: nil, environment: fault).status
      if status == 0 { break }
      try #require(status == 137)
      (kills, reach) = (kills + 1, reach + 6)
    }
    #expect(kills > 3)
    #expect(try app.dump().sealed == 0)
    let counts = try app.migrator("verify", environment: new).json["counts"]
    #expect(counts == .object(["sealed": 120]))
    #expect(try keys(of: app) == ["retired", "current"])
    try app.migrator("rollback", environment: new)
    try app.expectDump(original)
  }

  @Test(arguments: Engine.allCases)
  func halfWayTheNewKeyOpensEverything(_ engine: Engine) throws {
    let (app, original) = try migrated(engine)
    try app.migrator("\(Self.rotate) --batch-size 5 --max-batches 1", exits: 4, saying: "--max-batches was reached")
    let status = try app.migrator("status").json
    #expect(status["tables"][0]["phase"].text == "rotate" && status["tables"][0]["rows_done"] == 5)
    #expect(status["keys"].each("status") == ["rotating", "current"])
    #expect(try app.migrator("verify", environment: new).json["counts"]["stale_key"] == 30)
    #expect(try app.migrator("verify", exits: 2).standardError.contains("rotation"))
    try app.migrator("rollback", environment: new)
    try app.expectDump(original)
  }

  @Test(arguments: Engine.allCases)
  func aLateValueUnderTheOldKeyIsAFaultUntilItIsMoved(_ engine: Engine) throws {
    let (app, _) = try migrated(engine)
    try app.migrator(Self.rotate)
    let late = try Fixture.sealed("hush late", for: "customers.name")
    try app.execute("UPDATE customers SET name = '\(late)' WHERE id = 3")
    #expect(try app.migrator("verify", exits: 1, environment: new).problems == ["retired_key name 3"])
    #expect(try app.migrator("rollback", exits: 1, environment: new).problems == ["retired_key name 3"])
    #expect(try app.migrator(Self.rotate).json["counts"]["rotated"] == 1)
    try app.migrator("rollback", environment: new)
    #expect(try app.text("SELECT name FROM customers WHERE id = 3") == "hush late")
  }

  @Test(arguments: Engine.allCases)
  func damageKeepsTheOldKeyInUseAndAMovedValueStaysRecoverable(_ engine: Engine) throws {
    let (app, _) = try migrated(engine)
    let whole = try app.text("SELECT email FROM customers WHERE id = 2")
    try app.execute("UPDATE customers SET name = email WHERE id = 1")
    try app.execute("UPDATE customers SET email = substr(email, 1, 80) WHERE id = 2")
    #expect(try app.migrator(Self.rotate, exits: 1).problems == ["damaged email 2", "misplaced name 1"])
    let entry = try #require(app.migrator("status").json["history"].items.last)
    #expect(entry["command"].text == "rotate" && entry["failed_authentications"] == 2 && entry["key_id"].text != oldID)
    #expect(try keys(of: app) == ["rotating", "current"])
    try app.execute("UPDATE customers SET email = '\(whole)' WHERE id = 2")
    #expect(try app.migrator(Self.rotate, exits: 1, environment: new).problems == ["misplaced name 1"])
    #expect(try keys(of: app) == ["retired", "current"])
    try app.migrator("rollback --accept-misplaced", environment: new)
    #expect(try app.text("SELECT name FROM customers WHERE id = 1") == "hush1@example.com")
  }

  @Test(arguments: Engine.allCases)
  func theOldKeyStaysWrappedOnlyWhileASnapshotNeedsIt(_ engine: Engine) throws {
    let app = try Workspace(engine, on: engine == .postgres ? PostgresServer() : nil)
    let record = "SELECT record FROM migrator\(engine.either(sqlite: "_", postgres: "."))meta WHERE name = 'key'"
    try app.migrator("run")
    try app.folder.write(Fixture.otherKey, to: "new.key")
    try app.migrator(Self.rotate)
    try app.migrator("keygen --out third.key")
    try app.migrator("rotate --new-key-file third.key", environment: new)
    #expect(try app.text(record).ranges(of: #""wrapped":"#).count == 1)
    #expect(try app.migrator("verify --key-file third.key").warnings == [])
    try app.migrator("finalize --yes --key-file third.key")
    #expect(try !app.text(record).contains(#""wrapped":"#))
  }

  @Test func aWrongOrUnchangedKeyOrAMissingColumnChangesNothing() throws {
    let (app, _) = try migrated(.sqlite)
    try app.execute("ALTER TABLE customers RENAME email TO address")
    try app.folder.remove("migrator.yaml")
    try app.folder.write(Fixture.key, to: "same.key")
    let before = try app.dump(.withState)
    try app.migrator("rotate", exits: 2, saying: "needs --new-key-file")
    try app.migrator("rotate --new-key-file same.key", exits: 2, saying: "is this database's key already")
    try app.migrator(Self.rotate, exits: 2, saying: "wrong key", environment: new)
    #expect(try app.migrator(Self.rotate, exits: 3).blockers == ["missing_object"])
    try app.expectDump(before)
  }

  @Test(arguments: Engine.allCases)
  func aPassphraseRotatesAndEveryWayInLeadsToTheNewKey(_ engine: Engine) throws {
    let (app, _) = try migrated(engine)
    let code = try app.wrapKey(flags: "--kdf pbkdf2")
    app.environment["MIGRATOR_KEY"] = nil
    app.environment["MIGRATOR_PASSPHRASE"] = Fixture.passphrase
    try app.migrator(
      "\(Self.rotate) --max-wait 0 --batch-size 5 --max-batches 1", exits: 4, saying: "--max-batches was reached")
    try app.migrator("\(Self.rotate) --max-wait 0")
    app.environment["MIGRATOR_PASSPHRASE"] = "hush, the next one"
    try app.migrator("keys recover", environment: ["MIGRATOR_NEW_PASSPHRASE": "hush, the next one"], input: code)
    let exported = try EncryptionKey(parsing: app.migrator("keys export").json["key"].text.utf8)
    #expect(try exported.id == EncryptionKey(parsing: Fixture.otherKey.utf8).id)
    let late = try Fixture.sealed("hush late", for: "customers.name")
    try app.execute("UPDATE customers SET name = '\(late)' WHERE id = 3")
    #expect(try app.migrator("\(Self.rotate) --max-wait 0").json["counts"]["rotated"] == 1)
    #expect(try app.migrator("verify").json["counts"] == .object(["sealed": 40]))
    try app.migrator("keys export --earlier \(oldID)", json: false, through: ["sh", "-c", #""$@" > old.key"#, "sh"])
    #expect(try EncryptionKey(contentsOfFile: app.folder["old.key"]).id.description == oldID)
  }

  @Test func aLateValueThatNamesNoKeyIsNotTakenForDamage() throws {
    let (app, _) = try migrated(.sqlite, policy: "customers: {fields: {name: {format: cryptokit}}}")
    let old = try app.text("SELECT hex(name) FROM customers WHERE id = 3")
    try app.migrator(Self.rotate)
    try app.execute("UPDATE customers SET name = x'\(old)' WHERE id = 3")
    #expect(
      try app.migrator("rollback --restore-damaged", exits: 1, environment: new).problems == ["retired_key name 3"])
  }

  @Test func aPurgeNeedsTheKeyThatItRemovesAndSparesOneThatUntrackedValuesNeed() throws {
    let (app, _) = try migrated(.sqlite)
    _ = try app.wrapKey(flags: "--kdf pbkdf2")
    try app.execute("ALTER TABLE customers RENAME TO clients")
    try app.migrator("rollback --forget-missing")
    let key = ["MIGRATOR_KEY": Fixture.key]
    #expect(
      try app.migrator("rollback --all --purge", exits: 1, environment: key).warnings == [
        "unlisted_ciphertext", "unlisted_ciphertext",
      ])
    try app.execute("DROP TABLE clients")
    try app.migrator("rollback --all --purge", exits: 2, saying: "has stopped tracking", environment: key)
    try app.migrator(
      "rollback --all --purge --forget", exits: 2, saying: "no passphrase was given",
      environment: ["MIGRATOR_KEY": nil, "MIGRATOR_PASSPHRASE": nil])
    try app.migrator("rollback --all --purge --forget", environment: key)
  }
}
