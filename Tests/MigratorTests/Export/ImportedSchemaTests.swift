import Testing

/// After an import, searches, counters and rowids agree with the new rows, or it is refused.
struct ImportedSchemaTests {
  private func source(_ engine: Engine, _ sql: String, policy: String = "t: {fields: [v]}") throws -> Workspace {
    let source = try Workspace(engine, sql, policy: policy)
    try source.migrator("run --no-snapshot")
    return source
  }

  @Test(
    arguments: [Engine.postgres, .sqlite],
    [
      "fields: {v: {lookup: {}}}", "key_per: id, fields: {v: {lookup: {}, bind: row}}",
      "fields: {v: {into: v_ct, lookup: {}}}", #"fields: {v: {when: "id = 1", lookup: {}}}"#,
    ])
  func anEncryptedBooleanBecomesWhatAPlainOneWould(_ from: Engine, entry: String) throws {
    let schema = "CREATE TABLE t (id integer PRIMARY KEY, v boolean, plain boolean);"
    let source = try source(
      from, schema + "INSERT INTO t VALUES (1, true, true), (2, false, false)", policy: "t: {\(entry)}")
    let target = try Workspace.target(from == .sqlite ? .postgres : .sqlite, schema, for: source)
    try target.migrator("import data")
    try target.migrator("verify")
    let index = try target.migrator("lookup t.v", input: from == .sqlite ? "t" : "1").json["index"].text
    #expect(try target.lines("SELECT id FROM t WHERE v_bidx = '\(index)'") == ["1"])
    try target.migrator("rollback")
    #expect(try target.int("SELECT count(*) FROM t WHERE v = plain") == 2)
  }

  @Test(arguments: Engine.allCases) func aCheckIsSetAsideWhereThePolicyAtHandSaysSo(_ engine: Engine) throws {
    let schema = "CREATE TABLE t (id integer PRIMARY KEY, v text CONSTRAINT at CHECK (v LIKE '%@%'));"
    let policy = "t: {fields: {v: {checks: drop}}}"
    let source = try source(engine, schema + "INSERT INTO t VALUES (1, 'hush@example.com')", policy: policy)
    let target = try Workspace.target(engine, schema, for: source)
    try target.migrator("import data", exits: 3, saying: "checks: drop")
    try target.setPolicy(policy)
    try target.migrator("import data")
    try target.migrator("rollback")
    #expect(try target.text("SELECT v FROM t") == "hush@example.com")
    #expect(throws: SQLError.self) { try target.execute("UPDATE t SET v = 'none'") }
  }

  @Test func anImportMayOutlastTheLimitOnLocks() throws {
    let schema = "CREATE TABLE t (id integer PRIMARY KEY CHECK (id > 0 AND pg_sleep(1.3)::text = ''), v varchar(9));"
    let source = try source(
      .sqlite, "CREATE TABLE t (id integer PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'hush'), (2, 'hush')")
    let target = try Workspace.target(.postgres, schema, for: source)
    try target.migrator("import data")
    #expect(try target.dump().sealed == 2)
  }

  @Test func aSearchedValueMustKeepItsText() throws {
    let schema = "CREATE TABLE t (id integer PRIMARY KEY, v numeric(5,2));"
    let source = try source(
      .postgres, schema + "INSERT INTO t VALUES (1, 1.5)", policy: "t: {fields: {v: {lookup: {}}}}")
    let target = try Workspace.target(.sqlite, schema, for: source)
    try target.expectRefusal("import data", exits: 1, saying: "would not keep the value's text")
  }

  @Test func whatCannotBeOpenedIsRefusedWhereItsTypeOrIndexWouldChange() throws {
    func schema(_ type: String) -> String { "CREATE TABLE t (id integer PRIMARY KEY, v \(type));" }
    let source = try source(
      .sqlite, schema("text") + "INSERT INTO t VALUES (1, '007')", policy: "t: {key_per: id, fields: [v]}")
    try source.handOver(1)
    let numeric = try Workspace.target(.sqlite, schema("integer"), for: source)
    try numeric.expectRefusal("import data", exits: 3, saying: "type_not_checked")
    let searched = try Workspace.target(.sqlite, schema("text"), for: source)
    try searched.setPolicy("t: {key_per: id, fields: {v: {lookup: {}}}}")
    try searched.migrator("run")
    try searched.expectRefusal("import data", exits: 3, saying: "index_not_imported")
  }

  @Test func coreDataCountsOnFromTheNewRows() throws {
    let schema = """
      CREATE TABLE Z_PRIMARYKEY (Z_ENT INTEGER PRIMARY KEY, Z_NAME VARCHAR, Z_SUPER INTEGER, Z_MAX INTEGER);
      INSERT INTO Z_PRIMARYKEY VALUES (1, 'Note', 0, 0), (2, 'Memo', 1, 0), (3, 'Tag', 0, 0);
      CREATE TABLE ZNOTE (Z_PK INTEGER PRIMARY KEY, Z_ENT INTEGER, ZBODY VARCHAR);
      """
    let source = try source(
      .sqlite, schema + "INSERT INTO ZNOTE VALUES (3, 1, 'hush'), (8, 2, 'hush')", policy: "ZNOTE: {fields: [ZBODY]}")
    let target = try Workspace.target(.sqlite, schema, for: source)
    try target.migrator("import data")
    #expect(try target.lines("SELECT Z_MAX FROM Z_PRIMARYKEY ORDER BY Z_ENT") == ["8", "0", "0"])
    let other = try Workspace.target(.sqlite, schema + "UPDATE Z_PRIMARYKEY SET Z_SUPER = 0", for: source)
    try other.expectRefusal("import data", exits: 1, saying: "rows of entity 2")
  }

  @Test func rowidsBesideAnotherKeyAreKeptWhereTheyAreFree() throws {
    let schema = "CREATE TABLE t (id text PRIMARY KEY, who integer, v text);"
    let rows = "INSERT INTO t (rowid, id, who, v) VALUES (9, 'a', 1, 'hush'), (4, 'b', 1, 'hush')"
    let source = try source(.sqlite, schema + rows, policy: "t: {key_per: who, fields: [v]}")
    let taken = "INSERT INTO t (rowid, id) VALUES (4, 'own');"
    let view = "CREATE VIEW numbered AS SELECT rowid AS number, id FROM t;"
    for (extra, expected) in [(view, ["9|a", "4|b"]), (taken, ["9|a", "10|b", "4|own"])] {
      let target = try Workspace.target(.sqlite, schema + extra, for: source)
      try target.migrator("import data")
      #expect(try target.lines("SELECT rowid, id FROM t ORDER BY id") == expected)
    }
    try Workspace.target(.sqlite, schema + taken + view, for: source)
      .expectRefusal("import data", exits: 1, saying: "collides")
    try Workspace.target(.sqlite, schema + view, for: source, flags: "--owner 1")
      .expectRefusal("import data", saying: "the view numbered reads the rowids")
  }

  @Test func aFullTextIndexFindsTheNewRowsOrStopsTheImport() throws {
    let schema = "CREATE TABLE t (id integer PRIMARY KEY, title text, v text);"
    let source = try source(.sqlite, schema + "INSERT INTO t VALUES (5, 'monday', 'hush')")
    func index(_ options: String) -> String {
      """
      CREATE VIRTUAL TABLE words USING fts5(title\(options));
      CREATE TRIGGER feed AFTER INSERT ON t BEGIN INSERT INTO words (rowid, title) VALUES (new.id, new.title); END;
      """
    }
    let target = try Workspace.target(.sqlite, schema + index(", content='t', content_rowid='id'"), for: source)
    try target.migrator("import data")
    #expect(try target.lines("SELECT rowid FROM words WHERE words MATCH 'monday'") == ["5"])
    try Workspace.target(.sqlite, schema + index(""), for: source)
      .expectRefusal("import data", exits: 1, saying: "would lack the new rows")
    let trigger = """
      ALTER TABLE t ADD words tsvector; CREATE TRIGGER feed BEFORE INSERT ON t FOR EACH ROW
      EXECUTE FUNCTION tsvector_update_trigger(words, 'pg_catalog.english', title)
      """
    try Workspace.target(.postgres, schema + trigger, for: source)
      .expectRefusal("import data", exits: 1, saying: "t.words would be empty")
  }

  @Test(arguments: Engine.allCases)
  func anImportThatLeavesPlaintextHasWorkLeft(_ engine: Engine) throws {
    let source = try source(.sqlite, Fixture.customers(), policy: Fixture.customersPolicy)
    try source.execute("UPDATE customers SET name = 'hush late' WHERE id = 3")
    let target = try Workspace.target(engine, Fixture.emptyCustomers, for: source)
    #expect(try target.migrator("import data", exits: 4).json["counts"]["plaintext"] == 1)
    try target.setPolicy(Fixture.customersPolicy)
    #expect(try target.migrator("run").json["counts"]["encrypted"] == 1)
  }

  @Test func anIndexThatHidesRowsStopsAnExport() throws {
    let sql = """
      CREATE TABLE t (id text NOT NULL, v text); CREATE UNIQUE INDEX k ON t (id);
      INSERT INTO t SELECT i, 'hush' FROM \(Fixture.numbers(1500))
      """
    let app = try source(.sqlite, sql)
    try app.execute(
      """
      DROP INDEX k; CREATE UNIQUE INDEX k ON t (id) WHERE id <> '7'; PRAGMA writable_schema = ON;
      UPDATE sqlite_schema SET sql = 'CREATE UNIQUE INDEX k ON t (id)' WHERE name = 'k'
      """)
    #expect(try app.migrator("export --out data", exits: 1).standardError.contains("REINDEX"))
    #expect(!app.folder.has("data"))
  }
}
