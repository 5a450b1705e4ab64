import Testing

struct HandledSchemaTests {
  private static let (base, rows) = (SchemaCase.base, SchemaCase.rows)

  private static let audit = """
    CREATE TABLE audit (old text);
    CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN INSERT INTO public.audit VALUES (old.v); new.w = ''touched''; RETURN new; END';
    """
  private static let trigger = "BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION audit();"

  static let shared: [[SchemaCase]] = [
    SchemaCase.on(
      .sqlite, .postgres, name: "default", "plaintext_default",
      sql: "CREATE TABLE t (id integer PRIMARY KEY, v varchar(40) NOT NULL DEFAULT 'none', w text);" + rows),
    SchemaCase.on(
      .sqlite, .postgres, name: "plain index", "plain_index", sql: base + "CREATE INDEX i ON t (w, v DESC)"),
    SchemaCase.on(
      .sqlite, .postgres, name: "index on lower()", "plain_index", sql: base + "CREATE INDEX i ON t (lower(v))"),
    SchemaCase.on(
      .sqlite, .postgres, name: "view", "view_shows_ciphertext", sql: base + "CREATE VIEW s AS SELECT id, v FROM t"),
    SchemaCase.on(
      .sqlite, .postgres, name: "check and index that only mention the name",
      sql:
        "CREATE TABLE t (id integer PRIMARY KEY, v text, w text CHECK (w <> 'v')); CREATE INDEX i ON t (w) WHERE w <> 'v';"
        + rows),
    SchemaCase.on(
      .sqlite, .postgres, name: "names that need quoting",
      sql: #"""
        CREATE TABLE "Order ""x'" ("select" integer PRIMARY KEY, "na""mé; --" varchar(9));
        INSERT INTO "Order ""x'" VALUES (1, 'hush'), (2, 'hush'), (3, 'hush')
        """#, policy: #"'Order "x''': {guard: true, fields: {'na"mé; --': {lookup: {}}}}"#),
  ]

  static let sqlite: [[SchemaCase]] = [
    SchemaCase.on(.sqlite, name: "INSERT with no column list", "added_column", sql: base),
    SchemaCase.on(
      .sqlite, name: "audit and touch triggers", "triggers_suppressed",
      sql: base + """
        CREATE TABLE audit (old);
        CREATE TRIGGER a AFTER UPDATE ON t BEGIN
          INSERT INTO audit VALUES (old.v); UPDATE t SET w = 'touched' WHERE id = new.id;
        END
        """),
    SchemaCase.on(
      .sqlite, name: "RAISE(IGNORE)", "triggers_suppressed",
      sql: base + "CREATE TRIGGER a BEFORE UPDATE ON t BEGIN SELECT RAISE(IGNORE); END"),
    SchemaCase.on(
      .sqlite, name: "Core Data store", "core_data",
      sql: base + """
        CREATE TABLE Z_METADATA (Z_VERSION INTEGER PRIMARY KEY, Z_UUID VARCHAR(255), Z_PLIST BLOB);
        CREATE TRIGGER z AFTER UPDATE OF v ON t BEGIN SELECT NSCoreDataDATriggerUpdatedAffectedObjectValue(new.id); END
        """),
    SchemaCase.on(
      .sqlite, name: "header settings",
      sql: """
        PRAGMA page_size = 1024; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;
        PRAGMA user_version = 42; PRAGMA application_id = 7;
        """ + base),
    SchemaCase.on(
      .sqlite, name: "rowids with gaps in another table",
      sql: base + "CREATE TABLE log (x); INSERT INTO log (rowid, x) VALUES (5, 'a'), (90, 'b')"),
    SchemaCase.on(
      .sqlite, name: "TEXT and ANY in a STRICT table",
      sql: "CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT, v ANY, w TEXT -- last\n) STRICT;" + rows),
    SchemaCase.on(.sqlite, name: "names in another case", sql: base, policy: "T: {fields: [V]}"),
  ]

  static let postgres: [[SchemaCase]] = [
    SchemaCase.on(
      .postgres, name: "views upon views, with grants, options and comments", "view_shows_ciphertext",
      sql: base + """
        CREATE VIEW s WITH (security_barrier) AS SELECT id, v FROM t WHERE id > 0 WITH CHECK OPTION;
        CREATE VIEW outer_s AS SELECT upper(v) AS loud FROM s;
        GRANT SELECT ON s TO PUBLIC; GRANT UPDATE (v) ON s TO pg_monitor WITH GRANT OPTION;
        COMMENT ON VIEW s IS 'it''s a view'; COMMENT ON COLUMN s.v IS 'a column'
        """),
    SchemaCase.on(
      .postgres, name: "materialized view with an index", "view_shows_ciphertext",
      sql: base + """
        CREATE MATERIALIZED VIEW m WITH (fillfactor = 70) AS SELECT id, v FROM t;
        CREATE UNIQUE INDEX m_id ON m (id); COMMENT ON INDEX m_id IS 'an index'
        """),
    SchemaCase.on(
      .postgres, name: "policy that tests the column for NULL",
      sql: base + "ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t TO pg_monitor USING (v IS NOT NULL)"),
    SchemaCase.on(
      .postgres, name: "UPDATE OF trigger", "triggers_suppressed",
      sql: base + audit + "CREATE TRIGGER a BEFORE UPDATE OF v ON t FOR EACH ROW EXECUTE FUNCTION audit()"),
    SchemaCase.on(
      .postgres, name: "triggers in every mode", "triggers_suppressed",
      sql: base + audit
        + ["normal", "always", "replica", "off"].map { #"CREATE TRIGGER "\#($0)" \#(trigger)"# }.joined()
        + #"ALTER TABLE t ENABLE ALWAYS TRIGGER "always", ENABLE REPLICA TRIGGER "replica", DISABLE TRIGGER "off""#),
    SchemaCase.on(
      .postgres, name: "rules that swallow updates", "triggers_suppressed",
      sql: base + """
        CREATE RULE swallow AS ON UPDATE TO t DO INSTEAD NOTHING;
        CREATE RULE sometimes AS ON UPDATE TO t WHERE old.id = 2 DO INSTEAD NOTHING
        """),
    SchemaCase.on(
      .postgres, name: "partitions with their own triggers", "triggers_suppressed",
      sql: audit + """
        CREATE TABLE t (id integer PRIMARY KEY, v varchar(40), w text) PARTITION BY RANGE (id);
        CREATE TABLE t_low PARTITION OF t FOR VALUES FROM (0) TO (2); CREATE TABLE t_rest PARTITION OF t DEFAULT;
        CREATE TRIGGER own BEFORE UPDATE ON t_rest FOR EACH ROW EXECUTE FUNCTION audit();
        """ + rows, policy: "t: {fields: {v: {lookup: {}}}}"),
    SchemaCase.on(
      .postgres, name: "collation, storage and statistics",
      sql: #"CREATE TABLE t (id int PRIMARY KEY, v varchar(40) COLLATE "C", w text);"# + rows
        + "ALTER TABLE t ALTER v SET STORAGE MAIN, ALTER v SET STATISTICS 5; COMMENT ON COLUMN t.v IS 'kept'"),
    SchemaCase.on(
      .postgres, name: "another schema",
      sql: "CREATE SCHEMA billing; \(SchemaCase.table) SET search_path = billing;" + base,
      policy: "billing.t: {fields: [v]}"),
    SchemaCase.on(.postgres, name: "published by its key", sql: base + "CREATE PUBLICATION p FOR TABLE t"),
  ]

  @Test(arguments: Array((shared + sqlite + postgres).joined()))
  func aHandledSchemaGoesThroughAndComesBack(_ schema: SchemaCase) throws {
    try expectHandled(schema, in: schema.workspace())
  }

  /// A superuser keeps triggers and rules from firing in another way than an owner does.
  @Test(arguments: postgres.joined().filter { $0.codes.contains("triggers_suppressed") })
  func aSuperuserFiresNoTriggerEither(_ schema: SchemaCase) throws {
    try expectHandled(schema, in: schema.workspace(owner: .superuser))
  }

  private func expectHandled(_ schema: SchemaCase, in app: Workspace) throws {
    let contents = try app.dump(.contents)
    #expect(try Set(app.migrator("plan").warnings).isSuperset(of: schema.codes))
    try app.expectRoundTrip(sealing: 3, flags: "--batch-size 2") { try app.expectDump(contents) }
  }

  @Test func triggersStillFireForTheApplicationBetweenBatches() throws {
    let app = try Workspace(
      .postgres, Self.base + Self.audit + "CREATE TRIGGER a \(Self.trigger)", policy: "t: {fields: [v]}",
      owner: .ordinaryRole)
    let running = try app.start("run --batch-size 1 --max-rate 0.01")
    try running.awaitEvent("batch")
    try app.execute("UPDATE t SET w = 'mine' WHERE id = 3")
    #expect(try app.lines("SELECT old FROM audit") == ["hush three"])
    #expect(running.process.isRunning)
  }

  @Test func aRoleThatBypassesRowSecuritySeesEveryRow() throws {
    let security =
      "ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (id = 1)"
    let app = try Workspace(.postgres, Self.base + security, policy: "t: {fields: [v]}", owner: .ordinaryRole)
    try app.connectAsSuperuser().execute("ALTER ROLE \(app.name) BYPASSRLS")
    try app.expectRoundTrip(sealing: 3)
  }

  @Test func aViewKeepsItsOwner() throws {
    let view = "CREATE VIEW s AS SELECT v FROM t; ALTER VIEW s OWNER TO pg_monitor"
    let app = try Workspace(.postgres, Self.base + view, policy: "t: {fields: [v]}")
    try app.expectRoundTrip(sealing: 3) { () throws in
      #expect(try app.text("SELECT viewowner FROM pg_views WHERE viewname = 's'") == "pg_monitor")
    }
  }

  @Test func aRewriteIsAnnouncedAndMadeOncePerTable() throws {
    let app = try Workspace(
      .postgres, "CREATE TABLE t (id int PRIMARY KEY, a date, b numeric); INSERT INTO t VALUES (1, '2020-02-29', 1.50)",
      policy: "t: {fields: [a, b]}")
    let plan = try app.migrator("plan").json
    #expect(plan["warnings"].items.contains { $0["code"] == "table_rewrite" && $0["remedy"].text.contains("into:") })
    #expect(plan["tables"][0]["changes"].items.count { $0["rewrites_table"] == true } == 1)
  }

  @Test(arguments: [
    ("varchar(9)", "hush", "hush is too long"), ("name", "hush", "hush" + String(repeating: "h", count: 70)),
    ("numeric(4,2)", "1.25", "1.23456"), ("date", "2020-01-01", "hush, no date"), ("char(5)", "hush", "hush-hush"),
  ])
  func aNewerValueThatNoLongerFitsKeepsTheColumnWide(type: String, old: String, new: String) throws {
    let app = try Workspace(
      .postgres, "CREATE TABLE t (id int PRIMARY KEY, v \(type)); INSERT INTO t VALUES (7, '\(old)')",
      policy: "t: {fields: [v]}")
    let before = try app.dump()
    try app.migrator("run")
    try app.execute("UPDATE t SET v = '\(Fixture.sealed(new, for: "t.v"))'")
    let rollback = try app.migrator("rollback", exits: 1)
    #expect(rollback.warnings.contains("schema_not_restored") && rollback.standardOutput.contains("row 7"))
    #expect(try app.text("SELECT v, pg_typeof(v) FROM t") == "\(new)|text")
    try app.execute("UPDATE t SET v = '\(old)'")
    try app.migrator("rollback")
    try app.expectDump(before)
  }

  @Test(arguments: Engine.allCases)
  func aPlaintextDefaultIsKeptAndCaughtUp(_ engine: Engine) throws {
    let app = try Workspace(
      engine, "CREATE TABLE t (id integer PRIMARY KEY, v varchar(9) DEFAULT 'none')", policy: "t: {fields: [v]}")
    try app.migrator("run")
    try app.execute("INSERT INTO t (id, encryption_version) VALUES (1, 1)")
    try app.migrator("run")
    #expect(try app.opened("SELECT v FROM t") == "none")
  }

  @Test func onConflictReplaceNeverDeletesARow() throws {
    let app = try Workspace(
      .sqlite, "CREATE TABLE t (id integer PRIMARY KEY, v text UNIQUE ON CONFLICT REPLACE, w text);" + Self.rows,
      policy: "t: {guard: false, fields: {v: {lookup: {}}}}")
    try app.migrator("run")
    try app.execute("INSERT INTO t (id, v) VALUES (4, 'hush one')")
    try app.migrator("rollback", exits: 1, saying: "1 rejected")
    #expect(try app.int("SELECT count(*) FROM t") == 4)
  }
}
