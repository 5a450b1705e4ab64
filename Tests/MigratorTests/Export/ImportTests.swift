import Foundation
import Testing

struct ImportTests {
  private static let schema = """
    CREATE TABLE people (id integer PRIMARY KEY, boss integer REFERENCES people, email varchar(40) NOT NULL UNIQUE,
      age integer, note varchar(20) NOT NULL, doc text, token text, kind text);
    CREATE TABLE cards (id integer PRIMARY KEY, person integer NOT NULL REFERENCES people, number varchar(20));
    """
  private static let rows = """
    INSERT INTO people SELECT i, 5, 'hush' || i || '@example.com', 20 + i, 'hush note', '{"a": "hush"}', 'hush token',
      CASE i WHEN 1 THEN 'public' ELSE 'private' END FROM \(Fixture.numbers(5));
    INSERT INTO cards SELECT i, i, 'hush ' || i FROM \(Fixture.numbers(3));
    """
  private static let policy = """
    cards: {guard: true, fields: {number: {bind: row}}},
      people: {fields: {email: {lookup: {}}, age: {when: "kind = 'private'"}, note: {into: note_ct},
      doc: {paths: ["$.a"]}, token: {format: cryptokit}}}
    """

  private func migratedCustomers(_ engine: Engine, rows: Int = 20) throws -> Workspace {
    let app = try Workspace(engine, Fixture.customers(rows))
    try app.migrator("run")
    return app
  }

  @Test(arguments: Engine.pairs)
  func anEmptySchemaBecomesAWorkingDatabase(_ from: Engine, _ to: Engine) throws {
    let source = try Workspace(from, Self.schema + Self.rows, policy: Self.policy)
    try source.wrapKey(flags: "--kdf pbkdf2-sha256")
    try source.migrator("run")
    let target = try Workspace.target(to, Self.schema, for: source, owner: .superuser)
    target.environment["MIGRATOR_KEY"] = nil
    try target.expectRefusal(
      "import data", saying: "nothing that was given opens", environment: ["MIGRATOR_PASSPHRASE": "hush, but wrong"])
    target.environment["MIGRATOR_PASSPHRASE"] = Fixture.passphrase
    #expect(try target.migrator("import data").json["counts"]["imported"] == 8)
    #expect(try target.lastHistoryEntry()["counts"]["imported"] == 8)
    #expect(try target.migrator("verify").json["counts"]["sealed"] == 27)
    let index = try target.migrator("lookup people.email", json: false, input: "hush2@example.com").standardOutput
    #expect(try target.int("SELECT id FROM people WHERE email_bidx = '\(index.prefix(64))'") == 2)
    #expect(throws: SQLError.self) { try target.execute("UPDATE cards SET number = 'plain'") }

    try target.folder.write(Fixture.otherKey, to: "new.key")
    try target.migrator("rotate --new-key-file new.key")
    try target.setPolicy(Self.policy)
    #expect(try target.migrator("run").rowsWritten == 0)
    try target.migrator("rollback")
    let original = try Workspace(to, Self.schema + Self.rows)
    try target.expectDump(original.dump())
  }

  @Test(arguments: Engine.allCases)
  func aCutOrAlteredFileChangesNothing(_ engine: Engine) throws {
    let target = try Workspace.target(engine, Fixture.emptyCustomers, for: migratedCustomers(.sqlite, rows: 600))
    let whole = try target.folder.data("data")
    let stream = try #require(whole.dropFirst(20).firstIndex(of: 10)) + 1
    var flipped = whole
    flipped[whole.count - 100] ^= 1
    let respaced = whole.prefix(stream - 1) + Data(" ".utf8) + whole.dropFirst(stream - 1)
    let cuts = [0, 5, 30, stream + 10, stream + 65_536, whole.count - 1].map { Data(whole[..<$0]) }
    for bad in cuts + [flipped, respaced, whole + [0]] {
      try target.folder.write(bad, to: "bad")
      try target.expectRefusal("import bad", exits: 1, saying: "nothing was changed")
    }
    try target.folder.write("{}", to: "bad")
    try target.expectRefusal("import bad", saying: "not an export")
    try target.migrator("import data")
  }

  @Test(arguments: Engine.allCases)
  func aCollisionIsNamedAndChangesNothing(_ engine: Engine) throws {
    let key = engine.either(sqlite: "integer PRIMARY KEY ON CONFLICT REPLACE", postgres: "serial PRIMARY KEY")
    let schema = "CREATE TABLE customers (id \(key), name text, email varchar(60), kind text);"
    let target = try Workspace.target(
      engine, schema + "INSERT INTO customers (id, name) VALUES (7, 'hush own')", for: migratedCustomers(.sqlite))
    try target.expectRefusal("import data", exits: 1, saying: "customers, row 7: it collides")
    if engine == .postgres { #expect(try target.int("SELECT nextval('customers_id_seq')") == 1) }
    try target.execute("UPDATE customers SET id = 0")
    #expect(try target.migrator("import data", exits: 4).json["counts"]["plaintext"] == 1)
    #expect(try target.int("INSERT INTO customers (kind) VALUES ('new') RETURNING id") == 21)
    try target.setPolicy(Fixture.customersPolicy)
    #expect(try target.migrator("run").json["counts"]["encrypted"] == 1)
  }

  @Test(arguments: Engine.allCases)
  func aMigratedTargetMustAgreeOnKeyAndFields(_ engine: Engine) throws {
    let source = try migratedCustomers(.sqlite)
    let target = try Workspace.target(engine, Fixture.emptyCustomers, for: source)
    let other = ["MIGRATOR_KEY": Fixture.otherKey]
    try target.folder.write(Fixture.key, to: "old.key")
    try target.setPolicy(Fixture.customersPolicy)
    try target.migrator("run", environment: other)
    try target.expectRefusal("import data", saying: "under another")
    try target.migrator("rollback --all --purge", environment: other)
    try target.setPolicy("customers: {fields: {name: {bind: row}, email: {}}}")
    try target.migrator("run")
    try target.expectRefusal("import data", saying: "another `bind`")
    try target.migrator("rollback")
    try target.setPolicy("customers: {guard: true, fields: {name: {}, email: {lookup: {}}}}")
    try target.migrator("run")
    try target.migrator("import data")
    #expect(try target.migrator("verify").json["counts"]["sealed"] == 40)
  }

  @Test(arguments: Engine.allCases)
  func anExportFromBeforeARotationMovesToTheNewKey(_ engine: Engine) throws {
    let policy = "entries: {key_per: user_id, fields: [body]}, photos: {fields: {caption: {bind: row, lookup: {}}}}"
    let app = try Workspace(engine, Fixture.journal(), policy: policy)
    try app.migrator("run --no-snapshot")
    try app.migrator("export --out data")
    try app.folder.write(Fixture.key, to: "old.key")
    try app.folder.write(Fixture.otherKey, to: "new.key")
    try app.migrator("rotate --new-key-file new.key")
    app.environment["MIGRATOR_KEY"] = Fixture.otherKey
    try app.execute("DELETE FROM entries; DELETE FROM photos; DELETE FROM user_keys WHERE user_id = 2")
    try app.expectRefusal("import data", saying: "--old-key-file")
    #expect(try app.migrator("import data --old-key-file old.key").json["counts"]["rotated"] == 3)
    #expect(try app.migrator("verify").json["counts"]["sealed"] == 12)
  }

  @Test(arguments: Engine.allCases)
  func aTwinWhosePlaintextWasDroppedArrivesWithOrWithoutThatColumn(_ engine: Engine) throws {
    let source = try Workspace(.sqlite, policy: "customers: {fields: {name: {into: name_ct}}}")
    try source.migrator("run")
    try source.migrator("finalize --yes")
    try source.execute("ALTER TABLE customers DROP COLUMN name")
    #expect(try source.decryptedRows().first?["row"]["name"] == "hush name 1")
    for change in ["", "; ALTER TABLE customers RENAME name TO name_ct"] {
      let target = try Workspace.target(engine, Fixture.emptyCustomers + change, for: source)
      try target.migrator("import data")
      #expect(try target.migrator("verify").json["counts"]["sealed"] == 20)
    }
  }

  @Test func aRecoveryCodeOpensTheFile() throws {
    let source = try migratedCustomers(.sqlite)
    let code = try source.wrapKey(flags: "--kdf pbkdf2-sha256")
    let target = try Workspace.target(.sqlite, Fixture.emptyCustomers, for: source)
    try target.migrator("import data --recovery-code", environment: ["MIGRATOR_KEY": nil], input: code)
    #expect(try target.dump().sealed == 40)
  }

  @Test(arguments: Engine.allCases)
  func triggersStaySilentAndForeignKeysHold(_ engine: Engine) throws {
    let (identity, trigger) = engine.either(
      sqlite: ("", "BEGIN INSERT INTO audit VALUES (1); END"),
      postgres: ("GENERATED ALWAYS AS IDENTITY", "FOR EACH ROW EXECUTE FUNCTION note()"))
    let function =
      "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO audit VALUES (1); RETURN NULL; END';"
    let schema = """
      CREATE TABLE kinds (name text PRIMARY KEY); CREATE TABLE audit (n integer); \(engine == .postgres ? function : "")
      CREATE TABLE customers (id integer PRIMARY KEY \(identity), name text, email varchar(60),
        kind text REFERENCES kinds DEFERRABLE INITIALLY DEFERRED, twice integer GENERATED ALWAYS AS (id * 2) STORED);
      CREATE TRIGGER audited AFTER INSERT ON customers \(trigger);
      """
    let target = try Workspace.target(engine, schema, for: migratedCustomers(.sqlite))
    try target.expectRefusal("import data", exits: 1, saying: "foreign key")
    try target.execute("INSERT INTO kinds VALUES ('private'), ('public')")
    try target.migrator("import data")
    #expect(try target.int("INSERT INTO customers (kind) VALUES ('public') RETURNING twice") == 42)
    #expect(try target.int("SELECT count(*) FROM audit") == 1)
    let copy = try Workspace.target(engine, schema + "INSERT INTO kinds VALUES ('private'), ('public')", for: target)
    #expect(try copy.migrator("import data").json["counts"]["imported"] == 21)
  }

  @Test(
    arguments: [
      (Engine.sqlite, "boolean", "1", "boolean", "t"), (.sqlite, "blob", "x'00ff'", "bytea", #"\x00ff"#),
      (.sqlite, "text", "'2024-01-02T03:04:05.500Z'", "timestamp", "2024-01-02 03:04:05.5"),
      (.sqlite, "text", #"'{"a":1}'"#, "jsonb", #"{"a": 1}"#), (.sqlite, "real", "1.5", "numeric(5,2)", "1.50"),
      (.sqlite, "real", "1.555", "numeric(5,2)", nil), (.sqlite, "text", "'hush, long'", "varchar(4)", nil),
      (.sqlite, "text", "'hush'", "integer", nil), (.sqlite, "text", "'2024-01-02 03:04:05'", "date", nil),
      (.sqlite, "text", "'2024-01-02 03:04:05+02'", "timestamp", nil), (.sqlite, "real", "0.123456789012", "real", nil),
      (.sqlite, "text", "'a' || char(0)", "text", nil), (.sqlite, "blob", "x'00'", "text", nil),
      (.postgres, "boolean", "true", "boolean", "1"), (.postgres, "numeric(5,2)", "1.5", "numeric", "1.5"),
      (.postgres, "numeric", "0.12345678901234567890", "numeric", nil), (.postgres, "text", "'007'", "integer", nil),
      (.postgres, "real", "'NaN'", "real", nil), (.postgres, "integer[]", "'{1,2}'", "text", "[1,2]"),
    ] as [(Engine, String, String, String, String?)])
  func aValueCrossesEnginesExactlyOrNotAtAll(_ from: Engine, was: String, value: String, type: String, text: String?)
    throws
  {
    func schema(_ type: String) -> String { "CREATE TABLE t (id integer PRIMARY KEY, s text, v \(type));" }
    let source = try Workspace(
      from, schema(was) + "INSERT INTO t VALUES (3, 'hush', \(value))", policy: "t: {fields: [s]}")
    try source.migrator("run")
    let target = try Workspace.target(from == .sqlite ? .postgres : .sqlite, schema(type), for: source)
    guard let text else { return try target.expectRefusal("import data", exits: 1, saying: "t.v, row 3") }
    try target.migrator("import data")
    #expect(try target.text("SELECT v FROM t") == text)
  }

  @Test func aBoundKeyMustPrintTheSame() throws {
    let source = try Workspace(
      .sqlite,
      "CREATE TABLE t (id text PRIMARY KEY, s text); INSERT INTO t VALUES ('A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11', 'hush')",
      policy: "t: {fields: {s: {bind: row}}}")
    try source.migrator("run")
    let target = try Workspace.target(.postgres, "CREATE TABLE t (id uuid PRIMARY KEY, s text)", for: source)
    try target.expectRefusal("import data", exits: 1, saying: "would not keep the value's text")
  }

  @Test(arguments: Engine.allCases)
  func thePlannersBlockersApply(_ engine: Engine) throws {
    let schema = Fixture.emptyCustomers + "; CREATE UNIQUE INDEX one ON customers (email)"
    let target = try Workspace.target(engine, schema, for: migratedCustomers(.sqlite))
    try target.expectRefusal("import data", exits: 3, saying: "unique_index")
    try target.execute("DROP INDEX one; ALTER TABLE customers DROP COLUMN kind")
    try target.expectRefusal("import data", saying: "no column kind")
  }

  @Test func noValueReachesTheServersLog() throws {
    let server = try PostgresServer(settings: ["log_statement = 'all'", "log_parameter_max_length_on_error = -1"])
    let source = try migratedCustomers(.sqlite)
    try source.execute("UPDATE customers SET kind = 'hush kind'")
    for (type, status) in [("integer", 1), ("text CHECK (kind = '')", 1), ("text UNIQUE", 1), ("text", 0)] {
      let schema = "CREATE TABLE customers (id integer PRIMARY KEY, name text, email text, kind \(type))"
      let target = try Workspace(.postgres, schema, on: server)
      try source.migrator("export --out \(target.folder["data"])")
      try target.migrator("import data", exits: Int32(status))
    }
    #expect(try server.log().contains("COPY") && !server.log().contains(Fixture.secret))
  }

  @Test(arguments: Engine.allCases)
  func aFaultAnywhereLeavesAllOrNothing(_ engine: Engine) throws {
    let source = try migratedCustomers(.sqlite, rows: 2)
    let target = try Workspace.target(engine, Fixture.emptyCustomers, for: source, owner: .superuser)
    let (empty, saved) = (try target.dump(.withState), try SavedWorkspace(target))
    for step in Tier.faultSteps(by: 3) {
      let mode = engine == .postgres && step % 2 == 0 ? "drop" : "fail"
      let output = try target.migrator("import data", exits: nil, environment: ["MIGRATOR_FAULT": "\(mode):\(step)"])
      guard output.standardError.contains("fault injected") else { return #expect(output.status == 0) }
      if mode == "drop" { #expect(!output.standardError.contains("collides")) }
      guard try target.int("SELECT count(*) FROM customers") > 0 else {
        try target.expectDump(empty, "step \(step)")
        continue
      }
      #expect(try target.migrator("verify").json["counts"]["sealed"] == 4)
      try saved.restore()
    }
  }

  @Test func twinsAloneDoNotArriveWhereTheyWouldLookErased() throws {
    let source = try Workspace.people(.sqlite, rows: 3, policy: Workspace.twinPolicy)
    try source.migrator("run")
    try source.migrator("finalize --yes")
    let target = try Workspace.people(.sqlite, rows: 3, "UPDATE people SET id = id + 10", policy: Workspace.twinPolicy)
    try source.migrator("export --out \(target.folder["data"])")
    try target.migrator("run")
    try target.migrator("import data", exits: 3, saying: "would pass for an erased value")
    #expect(try target.int("SELECT count(*) FROM people") == 3)
    try target.migrator("finalize --yes")
    try target.migrator("import data")
    #expect(try target.migrator("verify").json["counts"]["sealed"] == 6)
  }
}
