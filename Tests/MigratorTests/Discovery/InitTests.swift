import Foundation
import Testing

/// What `init` writes, and where.
struct InitTests {
  @Test(arguments: Engine.allCases)
  func thePlannerDecidesOnLookupsTwinsAndBlockers(_ engine: Engine) throws {
    let app = try Workspace(
      engine,
      """
      CREATE TABLE people (id integer PRIMARY KEY, email text, ssn text UNIQUE DEFAULT '' CHECK (length(ssn) < 20), phone text,
        phone_ciphertext text, encryption_version text);
      CREATE UNIQUE INDEX people_email ON people (lower(email));
      CREATE INDEX area ON people (substr(phone, 1, 3));
      CREATE TABLE bounces (email text PRIMARY KEY);
      CREATE TABLE mails (id integer PRIMARY KEY, email text REFERENCES bounces);
      INSERT INTO people VALUES (1, 'hush@example.com', 'hush', 'hush', NULL, NULL);
      """)
    let found = try app.discover()
    #expect(found["people.email"]?["lookup"]["normalize"] == .array([engine == .sqlite ? "lowercase" : "casefold"]))
    #expect(try app.folder.text("migrator.yaml").contains("empty: keep, checks: drop"))
    #expect(found["people.ssn"]?["lookup"]["normalize"] == .array([]))
    #expect(found["people.phone"]?["into"] == "phone_ciphertext_2")
    #expect(found["bounces.email"]?["blocker"]["code"] == "foreign_key")
    #expect(found["mails.email"]?["blocker"]["code"] == "foreign_key")
    #expect(try app.folder.text("migrator.yaml").contains("# Cause: bounces.email is part of the foreign key"))
    try app.expectRoundTrip(sealing: 3)
  }

  @Test func aBlockerThatOnlyTheRowsShowIsAvoidedToo() throws {
    let app = try Workspace(
      .postgres,
      """
      CREATE TABLE t (id integer PRIMARY KEY, notes text); CREATE INDEX ON t (notes);
      INSERT INTO t VALUES (1, repeat('hush', 700))
      """)
    #expect(try app.discover()["t.notes"]?["into"] == "notes_ciphertext")
  }

  @Test(arguments: Engine.allCases)
  func encryptedFieldsKeepTheirSettings(_ engine: Engine) throws {
    let app = try Workspace(
      engine,
      Fixture.customers(4) + """
        CREATE TABLE docs (id integer PRIMARY KEY, owner integer, a text, b text);
        INSERT INTO docs VALUES (1, 1, '{"x":"hush"}', 'hush'); ALTER TABLE customers ADD c text
        """,
      policy: """
        customers: {guard: true, version_column: v, when: "id > 0", fields: {c: {format: cryptokit, encoding: json},
          name: {bind: row, when: "kind = 'private'", foreign: keep}, email: {into: e2, lookup: {normalize: [trim]}}}},
        docs: {key_per: owner, fields: {a: {paths: [$.x]}, b: {bind: none}}}
        """)
    try app.migrator("run")
    let encrypted = try app.dump()
    let found = try app.discover().verdicts
    #expect(found.keys.sorted() == ["customers.c", "customers.email", "customers.name", "docs.a", "docs.b"])
    #expect(Set(found.values) == ["encrypted"])
    #expect(try app.migrator("run").rowsWritten == 0)
    try app.expectDump(encrypted)
  }

  @Test(arguments: Engine.allCases)
  func namesStayText(_ engine: Engine) throws {
    let names = ["no", "a: b # c", "x\nversion: 2", "\u{1b}[2J\u{85}\u{2028}", #"q""\"#, "é 名", "<<", "type", "2024"]
    let app = try Workspace(
      engine,
      """
      CREATE TABLE "- t\n" ("k\n}\u{1b}" text PRIMARY KEY, \(names.map { "\"\($0)\" text" }.joined(separator: ", ")));
      INSERT INTO "- t\n" VALUES ('hush@example.com'\(String(repeating: ", 'hush@example.com'", count: names.count)))
      """)
    #expect(try app.discover().count == names.count + 1)
    #expect(try !app.folder.text("migrator.yaml").contains("\u{1b}"))
    try app.expectRoundTrip(sealing: names.count + 1)
  }

  @Test(arguments: Engine.allCases)
  func withNothingSensitiveItWritesAPolicyForCIToBuildOn(_ engine: Engine) throws {
    let app = try Workspace(engine, "CREATE TABLE genres (id integer PRIMARY KEY, name text)")
    #expect(try app.discover().isEmpty)
    #expect(try app.migrator("init --policy b.yaml", json: false).standardOutput.contains("nothing looks sensitive"))
    try app.execute("ALTER TABLE genres ADD ssn text")
    try app.migrator("plan --strict", exits: 3, saying: "the plan has 1 blocker")
  }

  @Test func itNeverOverwritesAFile() throws {
    let app = try Workspace(.sqlite)
    let before = try app.folder.text("migrator.yaml")
    try FileManager.default.createSymbolicLink(atPath: app.folder["link"], withDestinationPath: "absent")
    let reasons = [
      "": "migrator.yaml already exists", "--policy link": "link already exists",
      "--policy absent/p.yaml": "its folder is missing", "--policy new.yaml --database absent": "cannot open absent",
    ]
    for (flag, reason) in reasons {
      try app.migrator("init \(flag)", exits: 2, saying: reason)
    }
    #expect(try app.folder.text("migrator.yaml") == before)
    #expect(!app.folder.has("absent") && !app.folder.has("new.yaml"))
  }

  @Test func aSQLitePathIsRelativeToThePolicy() throws {
    let app = try Workspace(.sqlite)
    try FileManager.default.createDirectory(atPath: app.folder["config"], withIntermediateDirectories: false)
    #expect(try app.migrator("init --policy config/p.yaml").json["database"] == "../app.sqlite")
    try app.migrator("plan --policy config/p.yaml", environment: ["MIGRATOR_DATABASE": nil])
  }

  @Test func aURLIsNeverWritten() throws {
    let app = try Workspace(.postgres)
    app.environment["MIGRATOR_DATABASE"] = app.location + (app.location.contains("?") ? "&" : "?") + "password=hush"
    try app.discover()
    #expect(try app.folder.text("migrator.yaml").contains(#"database: "${MIGRATOR_DATABASE}""#))
  }

  @Test(arguments: Engine.allCases)
  func aTableOfHundredsOfFieldsGoesThrough(_ engine: Engine) throws {
    let columns = (1...200).map { "email_\($0) text" }.joined(separator: ", ")
    let app = try Workspace(
      engine, "CREATE TABLE t (id integer PRIMARY KEY, \(columns)); INSERT INTO t (id, email_200) VALUES (1, 'hush')")
    #expect(try app.discover().count == 200)
    try app.expectRoundTrip(sealing: 1)
  }

  @Test(arguments: Engine.allCases)
  func theApplicationsOwnVersionColumnIsLeftAlone(_ engine: Engine) throws {
    let app = try Workspace(
      engine,
      "CREATE TABLE t (id integer PRIMARY KEY, ssn text, encryption_version integer); INSERT INTO t VALUES (1, 'hush', 1)"
    )
    try app.discover()
    try app.expectRoundTrip(sealing: 1)
  }

  @Test func noColumnIsAddedThatWouldBreakAView() throws {
    let sql = """
      CREATE TABLE t (id integer PRIMARY KEY, ssn text); INSERT INTO t VALUES (1, 'hush');
      CREATE TABLE gone (id integer, x text); CREATE VIEW everyone AS SELECT * FROM t UNION ALL SELECT * FROM gone
      """
    let app = try Workspace(.sqlite, sql)
    try app.discover()
    try app.expectRoundTrip(sealing: 1) {
      let rows = try app.int("SELECT count(*) FROM everyone")
      #expect(rows == 1)
    }
  }
}
