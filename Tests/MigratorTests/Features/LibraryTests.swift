import Foundation
import Testing

struct LibraryTests {
  static let keys = [
    "FIELD_ENCRYPTION_KEY": Fixture.key, "APP_KEY": "base64:" + Fixture.key, "NOSTR_SECRET_KEY": Fixture.otherKey,
    "LOCKBOX_MASTER_KEY": String(repeating: "ab", count: 32),
    "ACTIVE_RECORD_ENCRYPTION_PRIMARY_KEY": "primary", "ACTIVE_RECORD_ENCRYPTION_DETERMINISTIC_KEY": "deterministic",
    "ACTIVE_RECORD_ENCRYPTION_KEY_DERIVATION_SALT": "salt",
    "PRISMA_FIELD_ENCRYPTION_KEY": "k1.aesgcm256." + Fixture.key,
  ]
  private static let formats = [
    "format: cryptokit", "format: cryptokit, encoding: json, container: json",
    "format: lockbox, type: string, pad: true", "format: rails, digest: sha1",
    "format: fernet", "format: laravel", "format: tink", "format: nip44, empty: keep",
  ]

  private static func typed(_ engine: Engine) -> String {
    """
    CREATE TABLE things (
      id integer PRIMARY KEY, name varchar(300) NOT NULL DEFAULT 'none', count integer, ratio double precision,
      price numeric(8, 2), flag boolean, day date, moment timestamp);
    INSERT INTO things VALUES
      (1, 'hush "Zoë"/\(String(repeating: "x", count: 200))', -42, 0.1, 12.5, true, '2024-03-04', '2024-03-04 05:06:07.250000'),
      (2, '', 0, 3, 7, false, NULL, '2024-03-04 05:06:07');
    """
  }

  private func workspace(_ engine: Engine, _ sql: String = Fixture.customers(), policy: String) throws -> Workspace {
    let app = try Workspace(engine, sql, policy: policy)
    app.environment.merge(Self.keys) { $1 }
    return app
  }

  @Test(arguments: Engine.allCases, formats)
  func everyTypeComesBackExactly(_ engine: Engine, format: String) throws {
    // Django's SQLite driver would parse a token in a column of dates.
    let dates = engine == .sqlite && format == "format: fernet" ? "format: envelope" : format
    let fields =
      ["name", "count", "ratio", "price", "flag"].map { "\($0): {\(format)}" }
      + ["day", "moment"].map { "\($0): {\(dates)}" }
    let app = try workspace(engine, Self.typed(engine), policy: "things: {fields: {\(fields.joined(separator: ", "))}}")
    let before = try app.dump()
    try app.migrator("run --dry-run", environment: Self.keys.mapValues { _ in nil })
    #expect(try app.migrator("run").json["counts"]["sealed"].int == (format.contains("empty: keep") ? 12 : 13))
    #expect(try app.migrator("run").rowsWritten == 0)
    try app.migrator("finalize --yes")
    #expect(try !app.text("SELECT * FROM things").contains("hush"))
    try app.migrator("rollback --batch-size 1 --max-batches 1", exits: 4, saying: "--max-batches was reached")
    try app.migrator("rollback")
    try app.expectDump(before)
  }

  @Test func aValueThatWouldChangeItsTypeIsABlocker() throws {
    let sql = "CREATE TABLE t (id integer PRIMARY KEY, v); INSERT INTO t VALUES (1, '1'), (2, 1)"
    let app = try workspace(.sqlite, sql, policy: "t: {fields: {v: {format: prisma}}}")
    let plan = try app.migrator("plan", exits: 3, environment: ["MIGRATOR_KEY": nil])
    #expect(plan.blockers == ["lossy_format"] && plan.json["blockers"][0]["message"].text.hasSuffix("row 2"))
  }

  @Test(arguments: Engine.allCases)
  func aMissingOrWrongLibraryKeyChangesNothing(_ engine: Engine) throws {
    let app = try workspace(engine, policy: "customers: {fields: {name: {format: lockbox}}}")
    let before = try app.dump()
    try app.migrator("run", exits: 2, saying: "LOCKBOX_MASTER_KEY is not set", environment: ["LOCKBOX_MASTER_KEY": nil])
    try app.expectDump(before)
    try app.migrator("run --batch-size 5 --max-batches 1", exits: 4, saying: "--max-batches was reached")
    let half = try app.dump()
    for command in ["run", "rollback", "verify"] {
      try app.migrator(command, exits: 2, saying: "wrong key", environment: ["LOCKBOX_MASTER_KEY": Fixture.otherKey])
    }
    try app.expectDump(half)
  }

  @Test(arguments: Engine.allCases)
  func aDeterministicFieldKeepsItsUniqueIndexAndItsGuard(_ engine: Engine) throws {
    let sql = Fixture.customers() + "CREATE UNIQUE INDEX one_each ON customers (email)"
    let policy = "customers: {guard: true, fields: {email: {format: rails, digest: sha256, deterministic: true}}}"
    let app = try workspace(engine, sql, policy: policy)
    try app.migrator("run")
    let stored = try app.text("SELECT email FROM customers WHERE id = 1")
    #expect(throws: SQLError.self) { try app.execute("UPDATE customers SET email = 'plain' WHERE id = 2") }
    try app.setPolicy(policy.replacing("guard: true", with: "guard: false"))
    try app.migrator("prepare")
    try app.execute("INSERT INTO customers (id, email) VALUES (99, 'hush1@example.com')")
    #expect(try app.migrator("run", exits: 1).json["problems"].each("row") == ["99"])
    try app.execute("DELETE FROM customers WHERE id = 1; UPDATE customers SET email = '\(stored)' WHERE id = 99")
    #expect(try app.migrator("run").json["counts"]["encrypted"].int == 0)
  }

  @Test(arguments: Engine.allCases)
  func damageWithNoMarkerIsFoundOnceTheFirstPassIsOver(_ engine: Engine) throws {
    let app = try workspace(engine, policy: "customers: {fields: {name: {format: cryptokit}}}")
    let before = try app.dump()
    try app.migrator("run")
    try app.execute("UPDATE customers SET name = substr(name, 2) WHERE id = 7")
    for command in ["run", "verify", "rollback"] {
      #expect(try app.migrator(command, exits: 1).problems == ["damaged name 7"])
    }
    try app.migrator("rollback --restore-damaged")
    try app.expectDump(before)
  }

  @Test(arguments: Engine.allCases)
  func theLockboxGemReadsOurRowsAndWeLeaveItsOwn(_ engine: Engine) throws {
    let types = [
      "name": "string", "count": "integer", "ratio": "float", "flag": "boolean", "day": "date", "moment": "datetime",
    ]
    let fields = types.map { "\($0): {format: lockbox, type: \($1)}" }.joined(separator: ", ")
    let app = try workspace(engine, Self.typed(engine), policy: "things: {fields: {\(fields)}}")
    try app.migrator("run")
    try app.migrator("finalize --yes")
    let connection = engine.either(
      sqlite: "adapter: 'sqlite3', database: '\(app.location)'",
      postgres: "adapter: 'postgresql', username: 'postgres', database: '\(app.name)', host: ENV['PGHOST']")
    let script = """
      require 'active_record'
      require 'lockbox'
      ActiveRecord::Base.establish_connection(\(connection))
      class Thing < ActiveRecord::Base
        self.ignored_columns = %w[\(types.keys.joined(separator: " "))]
        \(types.map { "lockbox_encrypts :\($0), type: :\($1)" }.joined(separator: "\n"))
      end
      thing = Thing.find(1)
      print [thing.name.bytesize, thing.count, thing.ratio, thing.flag, thing.day, thing.moment.utc.iso8601(2)].join(' ')
      Thing.find(2).update!(name: 'hush gem', count: 1 << 30, moment: Time.utc(2030, 1, 2, 3, 4, 5))
      """
    try app.folder.write(script, to: "read.rb")
    let ruby = try Subprocess(
      ["/usr/bin/ruby", "-W0", "read.rb"], in: app.folder.path, environment: app.environment, input: ""
    ).wait()
    #expect(ruby.standardOutput == "212 -42 0.1 true 2024-03-04 2024-03-04T05:06:07.25Z", "\(ruby)")
    #expect(try app.migrator("run").rowsWritten == 0)
    try app.migrator("rollback")
    #expect(
      try app.text("SELECT name, count, moment FROM things WHERE id = 2") == "hush gem|1073741824|2030-01-02 03:04:05")
  }

  @Test func damageInAColumnOfTextIsFoundWhereverTheWorkStands() throws {
    let app = try workspace(
      .sqlite, policy: "customers: {fields: {name: {format: cryptokit, when: \"kind = 'private'\"}}}")
    let name = try app.text("SELECT name FROM customers WHERE id = 20")
    try app.migrator("run")
    try app.migrator("rollback --batch-size 2 --max-batches 1", exits: 4, saying: "--max-batches was reached")
    try app.execute("UPDATE customers SET kind = 'public', name = substr(name, 2) WHERE id = 20")
    #expect(try app.migrator("rollback", exits: 1).problems == ["damaged name 20"])
    #expect(try app.migrator("rollback --restore-damaged").warnings == ["shared_format"])
    #expect(try app.text("SELECT name FROM customers WHERE id = 20") == name)
  }

  @Test func longBlobsThatAWiderConditionReachesArePlaintext() throws {
    let sql =
      "CREATE TABLE t (id integer PRIMARY KEY, v blob); INSERT INTO t VALUES (1, zeroblob(40)), (2, zeroblob(40))"
    let app = try workspace(.sqlite, sql, policy: "t: {fields: {v: {format: cryptokit, when: id = 1}}}")
    try app.migrator("run")
    try app.setPolicy("t: {fields: {v: {format: cryptokit}}}")
    #expect(try app.migrator("run").json["counts"]["encrypted"] == 1)
  }

  @Test func lookupLowersTheCaseOfAFieldThatRailsDowncases() throws {
    let field = "{format: rails, digest: sha1, deterministic: true, downcase: true, lookup: {}}"
    let app = try workspace(.sqlite, policy: "customers: {fields: {email: \(field)}}")
    try app.migrator("run")
    let index = try app.migrator("lookup customers.email", input: "HUSH3@example.com\n").json["index"].text
    #expect(try app.lines("SELECT id FROM customers WHERE email_bidx = '\(index)'") == ["3"])
  }
}
