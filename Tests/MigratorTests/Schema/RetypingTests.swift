import Testing

/// What rests on a Postgres column is the same after its type has changed, and after it has changed back.
struct RetypingTests {
  private static let (base, rows) = (SchemaCase.base, SchemaCase.rows)
  private static let covering = "CREATE TABLE t (id int, v varchar(40), w text, PRIMARY KEY (id) INCLUDE (v))"
  private static let referrer =
    "CREATE TABLE c (t_id int CONSTRAINT up REFERENCES t); INSERT INTO c VALUES (1), (NULL);"
  private static let partitions = """
     PARTITION BY RANGE (id);
    CREATE TABLE t_rest PARTITION OF t DEFAULT PARTITION BY HASH (id);
    CREATE TABLE t_leaf PARTITION OF t_rest FOR VALUES WITH (MODULUS 1, REMAINDER 0);
    """
  private static let low = "CREATE TABLE t_low PARTITION OF t FOR VALUES FROM (0) TO (2);"
  private static let adopted = """
    CREATE TABLE t (id int PRIMARY KEY, v varchar(40), w text) PARTITION BY RANGE (id);
    CREATE UNIQUE INDEX whole ON t (id, w) INCLUDE (v);
    CREATE TABLE t_all (LIKE t, CONSTRAINT own UNIQUE (id, w) INCLUDE (v));
    ALTER TABLE t ATTACH PARTITION t_all DEFAULT;
    \(rows)
    """

  static let cases: [[SchemaCase]] = [
    SchemaCase.on(
      .postgres, name: "foreign keys on a primary key that includes the column",
      sql: covering + ";" + rows + """
        CREATE TABLE "C c" (a int, b int); INSERT INTO "C c" VALUES (1, 99);
        ALTER TABLE "C c" ADD CONSTRAINT "it's" FOREIGN KEY (a) REFERENCES t MATCH FULL ON UPDATE CASCADE
          ON DELETE SET NULL DEFERRABLE INITIALLY DEFERRED, ADD FOREIGN KEY (b) REFERENCES t NOT VALID;
        COMMENT ON CONSTRAINT "it's" ON "C c" IS 'a key'; COMMENT ON CONSTRAINT t_pkey ON t IS 'the key'
        """),
    SchemaCase.on(
      .postgres, name: "a reference to itself through a unique index",
      sql: base + """
        CREATE UNIQUE INDEX i ON t (w) INCLUDE (v);
        ALTER TABLE t ADD up text DEFAULT 'a' REFERENCES t (w) DEFERRABLE INITIALLY DEFERRED
        """),
    SchemaCase.on(
      .postgres, name: "a view that groups by a key that includes the column",
      sql: covering + ";" + rows + "CREATE VIEW s AS SELECT id, w FROM t GROUP BY id; CREATE VIEW u AS TABLE s"),
    SchemaCase.on(
      .postgres, name: "foreign keys with partitions at both ends",
      sql: covering + partitions + referrer.replacing("(1), ", with: "") + low + rows + """
        CREATE TABLE p (t_id int) PARTITION BY LIST (t_id); CREATE TABLE p1 PARTITION OF p DEFAULT;
        ALTER TABLE p ADD CONSTRAINT whole FOREIGN KEY (t_id) REFERENCES t; INSERT INTO p VALUES (2);
        ALTER TABLE p1 RENAME CONSTRAINT whole TO "100% mine"; COMMENT ON CONSTRAINT "100% mine" ON p1 IS 'own';
        CREATE TABLE direct (t_id int REFERENCES t_low)
        """),
    SchemaCase.on(.postgres, name: "a partition's constraint under a plain index", sql: adopted),
    SchemaCase.on(
      .postgres, name: "foreign keys on a partition's constraint under a plain index",
      sql: adopted + """
        CREATE TABLE c (id int, w text, FOREIGN KEY (id, w) REFERENCES t (id, w),
          FOREIGN KEY (id, w) REFERENCES t_all (id, w))
        """),
    SchemaCase.on(
      .postgres, name: "partitions' own indexes and storage",
      sql: "CREATE TABLE t (id int PRIMARY KEY, v varchar(40), w varchar(9))" + partitions + low + rows + """
        CREATE INDEX mine ON t_low (v) WITH (fillfactor = 70); COMMENT ON INDEX mine IS 'attached';
        CREATE INDEX whole ON t (v); ALTER TABLE t_low CLUSTER ON mine;
        CREATE INDEX alone ON t_leaf (w, v); COMMENT ON INDEX alone IS 'apart'; ALTER TABLE t_leaf CLUSTER ON alone;
        CREATE INDEX folded ON t (lower(v)) WHERE w IN ('a', 'b'); ALTER INDEX t_low_lower_idx ALTER 1 SET STATISTICS 7;
        ALTER TABLE t ADD CONSTRAINT u UNIQUE (id) INCLUDE (v) WITH (fillfactor = 60) DEFERRABLE;
        CREATE UNIQUE INDEX ident ON t (id) INCLUDE (v, w); ALTER INDEX t_low_id_v_w_idx RENAME TO low_ident;
        ALTER TABLE t REPLICA IDENTITY USING INDEX ident; ALTER TABLE t_low REPLICA IDENTITY USING INDEX low_ident;
        ALTER TABLE t ALTER v SET STORAGE MAIN; ALTER TABLE t_low ALTER v SET STORAGE EXTENDED, ALTER v SET COMPRESSION pglz
        """),
    SchemaCase.on(
      .postgres, name: "indexes' settings",
      sql: covering + ";" + rows + """
        ALTER TABLE t CLUSTER ON t_pkey, REPLICA IDENTITY USING INDEX t_pkey; COMMENT ON INDEX t_pkey IS 'key';
        CREATE INDEX folded ON t (lower(v)) WITH (fillfactor = 70) WHERE w <> 'x';
        ALTER INDEX folded ALTER 1 SET STATISTICS 7; COMMENT ON INDEX folded IS 'folded'
        """),
    SchemaCase.on(
      .postgres, name: "a materialized view's settings",
      sql: base + """
        CREATE MATERIALIZED VIEW m WITH (toast.autovacuum_enabled = false) AS SELECT id, v FROM t;
        ALTER MATERIALIZED VIEW m ALTER v SET STATISTICS 500, ALTER v SET STORAGE MAIN, ALTER v SET COMPRESSION pglz,
          ALTER id SET (n_distinct = 5);
        CREATE INDEX m_i ON m ((id + 1)); ALTER INDEX m_i ALTER 1 SET STATISTICS 7; ALTER TABLE m CLUSTER ON m_i;
        CREATE STATISTICS m_s ON id, v FROM m
        """),
  ]

  @Test(arguments: Array(cases.joined()))
  func itComesBackAsItWas(_ schema: SchemaCase) throws {
    let app = try schema.workspace()
    let keys = "SELECT conrelid::regclass, conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f'"
    let before = try app.lines(keys).sorted()
    try app.migrator("run --dry-run")
    try app.expectRoundTrip(sealing: 3) { () throws in #expect(try app.lines(keys).sorted() == before) }
  }

  @Test func thePlanNamesTheTablesThatForeignKeysLock() throws {
    let app = try Workspace(.postgres, Self.covering + ";" + Self.rows + Self.referrer, policy: "t: {fields: [v]}")
    let lock = try app.migrator("plan").json["tables"][0]["changes"][0]["lock"].text
    #expect(lock == "ACCESS EXCLUSIVE, on it and on public.c, while the foreign keys to it are checked")
  }

  @Test(arguments: [
    ("ALTER TABLE c OWNER TO postgres", "missing_privilege"),
    ("ALTER TABLE c ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY", "missing_privilege"),
    ("ALTER TABLE c DISABLE TRIGGER ALL", "dependent_object"),
    ("SET session_replication_role = replica; INSERT INTO c VALUES (99)", "foreign_key"),
  ])
  func aForeignKeyThatCannotBeMadeAgainBlocksOnlyAChangeOfType(sql: String, code: String) throws {
    let app = try Workspace(
      .postgres, Self.covering + ";" + Self.rows + Self.referrer, policy: "t: {fields: [v]}", owner: .ordinaryRole)
    try app.connectAsSuperuser().execute(sql)
    #expect(try app.migrator("plan", exits: 3).blockers == [code])
    #expect(try app.migrator("run", exits: 3).blockers == [code])
    try app.setPolicy("t: {fields: {v: {into: v_ciphertext}}}")
    try app.expectRoundTrip(sealing: 3)
  }

  @Test func statisticsKeepTheirOwnerAndTarget() throws {
    let statistics = """
      CREATE STATISTICS s (ndistinct) ON v, w FROM t; ALTER STATISTICS s SET STATISTICS 50;
      ALTER STATISTICS s OWNER TO pg_monitor; COMMENT ON STATISTICS s IS 'kept'
      """
    try Workspace(.postgres, Self.base + statistics, policy: "t: {fields: [v]}").expectRoundTrip(sealing: 3)
    let app = try Workspace(.postgres, Self.base, policy: "t: {fields: [v]}", owner: .ordinaryRole)
    try app.connectAsSuperuser().execute(statistics)
    #expect(try app.migrator("run").warnings.contains("dependent_object"))
  }

  @Test func indexesStayInTheirTablespaces() throws {
    let server = try PostgresServer(settings: ["allow_in_place_tablespaces = on"])
    try server.connect().execute("CREATE TABLESPACE far LOCATION ''")
    let sql = """
      CREATE INDEX plain ON t_low (v) TABLESPACE far; CREATE INDEX whole ON t (w, v);
      ALTER INDEX t_low_w_v_idx SET TABLESPACE far; ALTER INDEX t_leaf_pkey SET TABLESPACE far;
      CREATE INDEX folded ON t (lower(v)) TABLESPACE far WHERE w <> ' WHERE ';
      CREATE MATERIALIZED VIEW m AS SELECT id, v FROM t; CREATE INDEX m_id ON m (id) TABLESPACE far;
      ALTER ROLE postgres SET default_tablespace = far
      """
    try Workspace(
      .postgres, Self.covering + Self.partitions + Self.low + Self.rows + sql, policy: "t: {fields: [v]}", on: server
    ).expectRoundTrip(sealing: 3)
  }

  @Test(arguments: ["", "--table a", "--table b"])
  func aViewOverTwoTablesComesBackInAnyOrder(first: String) throws {
    let app = try Workspace(
      .postgres,
      """
      CREATE TABLE a (id int PRIMARY KEY, v char(1)); CREATE TABLE b (id int PRIMARY KEY, w varchar(9));
      INSERT INTO a VALUES (1, 'x'); INSERT INTO b VALUES (1, 'hush');
      CREATE VIEW s AS SELECT w, v IN ('x', 'y') AS known FROM a JOIN b USING (id);
      CREATE VIEW u AS SELECT w || '!' AS w, v, w IN ('p', 'q') AS known FROM a, b UNION ALL SELECT 'x', 'y', true
      """, policy: "a: {fields: [v]}, b: {fields: [w]}")
    let before = try app.dump()
    try app.migrator("run")
    try app.migrator("rollback \(first)")
    try app.migrator("rollback --all")
    try app.expectDump(before)
  }

  @Test func aRefusedChangeNamesTheTableAndTheNextStep() throws {
    let refusal = """
      CREATE FUNCTION refuse() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''frozen''; END';
      CREATE EVENT TRIGGER frozen ON ddl_command_start WHEN TAG IN ('ALTER TABLE') EXECUTE FUNCTION refuse()
      """
    let app = try Workspace(.postgres, Self.base + refusal, policy: "t: {fields: [v]}")
    let error = try app.migrator("run", exits: 1, json: false).standardError
    #expect(error.contains("t could not be changed") && error.contains("hint: `migrator plan`"))
  }

  @Test func aRollbackDropsNothingThatItCannotMakeAgain() throws {
    let app = try Workspace(.postgres, Self.adopted, policy: "t: {fields: [v]}")
    let before = try app.dump()
    try app.migrator("run")
    try app.execute(
      """
      CREATE FUNCTION put(a int) RETURNS void LANGUAGE sql BEGIN ATOMIC
        INSERT INTO t_all (id, w) VALUES (a, 'x') ON CONFLICT ON CONSTRAINT own DO NOTHING; END
      """)
    #expect(try app.migrator("rollback", exits: 1).warnings.contains("schema_not_restored"))
    try app.execute("DROP FUNCTION put")
    try app.migrator("rollback")
    try app.expectDump(before)
  }
}
