import Testing

struct BlockerTests {
  private static let (base, rows) = (SchemaCase.base, SchemaCase.rows)

  /// What `into:` gets around.
  static let inPlace: [[SchemaCase]] = [
    SchemaCase.on(
      .sqlite, .postgres, name: "column check", "check_constraint",
      sql: "CREATE TABLE t (id integer PRIMARY KEY, v text CHECK (length(v) < 20), w text);" + rows),
    SchemaCase.on(
      .sqlite, .postgres, name: "table check", "check_constraint",
      sql:
        #"CREATE TABLE t (id integer PRIMARY KEY, v text, w text, CONSTRAINT c CHECK (length(w) > length("v") - 20));"#
        + rows),
    SchemaCase.on(
      .sqlite, .postgres, name: "source of a generated column", "generated_column",
      sql: "CREATE TABLE t (id integer PRIMARY KEY, v text, w text, g text GENERATED ALWAYS AS (upper(v)) STORED);"
        + rows),
    SchemaCase.on(
      .sqlite, .postgres, name: "expression index", "expression_index",
      sql: base + "CREATE INDEX i ON t (substr(v, 1, 3))"),
    SchemaCase.on(
      .sqlite, .postgres, name: "partial index", "expression_index",
      sql: base + "CREATE INDEX i ON t (w) WHERE v <> 'x'"),
    SchemaCase.on(
      .sqlite, name: "external-content FTS5", "full_text_index",
      sql: base
        + "CREATE VIRTUAL TABLE f USING fts5(v, content=t, content_rowid=id); INSERT INTO f(f) VALUES ('rebuild')"),
    SchemaCase.on(
      .sqlite, name: "FTS4 fed by a trigger", "full_text_index",
      sql: SchemaCase.table + """
        CREATE VIRTUAL TABLE f USING fts4(words);
        CREATE TRIGGER feed AFTER INSERT ON t BEGIN INSERT INTO f VALUES (new.v); END;
        """ + rows),
    SchemaCase.on(
      .postgres, name: "tsvector fed by a trigger", "full_text_index",
      sql: base + """
        ALTER TABLE t ADD words tsvector;
        CREATE TRIGGER feed BEFORE INSERT OR UPDATE ON t FOR EACH ROW
        EXECUTE FUNCTION tsvector_update_trigger(words, 'pg_catalog.english', v)
        """),
    SchemaCase.on(
      .postgres, name: "number under a view", "dependent_object",
      sql:
        "CREATE TABLE t (id int PRIMARY KEY, v numeric); INSERT INTO t VALUES (1, 2); CREATE VIEW s AS SELECT sum(v) FROM t"
    ),
    SchemaCase.on(
      .postgres, name: "date under a rule", "dependent_object",
      sql: """
        CREATE TABLE t (id int PRIMARY KEY, v date); INSERT INTO t VALUES (1, '2020-01-01'); CREATE TABLE gone (d date);
        CREATE RULE r AS ON DELETE TO t DO ALSO INSERT INTO gone VALUES (old.v)
        """),
    SchemaCase.on(
      .postgres, name: "index that would overflow", "index_overflow",
      sql:
        "CREATE TABLE t (id int PRIMARY KEY, v text); CREATE INDEX ON t (v); INSERT INTO t VALUES (1, repeat('x', 2100))"
    ),
    SchemaCase.on(
      .postgres, name: "operator class that rejects text", "index_operator_class",
      sql:
        "CREATE TABLE t (id int PRIMARY KEY, v jsonb); CREATE INDEX ON t USING gin (v); INSERT INTO t VALUES (1, '{}')"),
    [("INTEGER", "1"), ("REAL", "1.5"), ("BLOB", "x'01'")].flatMap { type, value in
      SchemaCase.on(
        .sqlite, name: "\(type) in a STRICT table", "strict_type",
        sql: "CREATE TABLE t (id INTEGER PRIMARY KEY, v \(type)) STRICT; INSERT INTO t VALUES (1, \(value))")
    },
  ]

  static let others: [[SchemaCase]] = [
    SchemaCase.on(.sqlite, .postgres, name: "walk key", "key_column", sql: base, policy: "t: {key: id, fields: [id]}"),
    SchemaCase.on(
      .sqlite, .postgres, name: "referencing column", "foreign_key",
      sql: "CREATE TABLE p (k text PRIMARY KEY); CREATE TABLE t (id integer PRIMARY KEY, v text REFERENCES p)"),
    SchemaCase.on(
      .sqlite, .postgres, name: "referenced column", "foreign_key",
      sql: "CREATE TABLE t (id integer PRIMARY KEY, v text UNIQUE); CREATE TABLE c (r text REFERENCES t (v))",
      policy: "t: {fields: {v: {lookup: {}}}}"),
    SchemaCase.on(
      .sqlite, .postgres, name: "generated column", "generated_column",
      sql: "CREATE TABLE t (id integer PRIMARY KEY, w text, v text GENERATED ALWAYS AS (upper(w)) STORED)"),
    ["(v)", "(lower(v))", "(w, v)", "(v) WHERE w = 'a'"].flatMap {
      SchemaCase.on(
        .sqlite, .postgres, name: "unique \($0)", "unique_index", sql: base + "CREATE UNIQUE INDEX i ON t \($0)")
    },
    SchemaCase.on(
      .sqlite, .postgres, name: "unique lower() with no normalize", "lookup_normalization",
      sql: base + "CREATE UNIQUE INDEX i ON t (lower(v))", policy: "t: {fields: {v: {lookup: {}}}}"),
    SchemaCase.on(
      .sqlite, name: "unique NOCASE with no normalize", "lookup_normalization",
      sql: "CREATE TABLE t (id integer PRIMARY KEY, v text COLLATE NOCASE UNIQUE)",
      policy: "t: {fields: {v: {lookup: {}}}}"),
    SchemaCase.on(
      .postgres, name: "unique citext with no normalize", "lookup_normalization",
      sql: "CREATE EXTENSION citext; CREATE TABLE t (id integer PRIMARY KEY, v citext UNIQUE)",
      policy: "t: {fields: {v: {lookup: {}}}}"),
    SchemaCase.on(
      .sqlite, .postgres, name: "values equal once normalized", "lookup_collision",
      sql: base + "INSERT INTO t VALUES (4, ' hush ONE', 'd'); CREATE UNIQUE INDEX i ON t (v)",
      policy: "t: {fields: {v: {lookup: {normalize: [trim, lowercase]}}}}"),
    SchemaCase.on(
      .sqlite, .postgres, name: "version column in other use", "version_column",
      sql: base + "ALTER TABLE t ADD COLUMN encryption_version integer DEFAULT 2"),
    SchemaCase.on(
      .sqlite, .postgres, name: "condition on a field", "condition_reads_field", sql: base,
      policy: #"t: {fields: [v, {w: {when: "v LIKE 'h%'"}}]}"#),
    SchemaCase.on(
      .sqlite, .postgres, name: "key that is not unique", "no_usable_key", sql: base,
      policy: "t: {key: w, fields: [v]}"),
    SchemaCase.on(
      .sqlite, .postgres, name: "twin that is the key", "column_conflict", sql: base,
      policy: "t: {fields: {v: {into: id}}}"),
    SchemaCase.on(
      .sqlite, name: "row binding with only a rowid", "no_usable_key", sql: "CREATE TABLE t (v)",
      policy: "t: {fields: {v: {bind: row}}}"),
    SchemaCase.on(.sqlite, name: "virtual table", "unsupported_table", sql: "CREATE VIRTUAL TABLE t USING fts5(v)"),
    SchemaCase.on(
      .postgres, name: "twin of a primary key", "key_column", sql: "CREATE TABLE t (v text PRIMARY KEY)",
      policy: "t: {fields: [v: {into: w}]}"),
    SchemaCase.on(
      .postgres, name: "partition key", "partition_key",
      sql: "CREATE TABLE t (id int, v text, PRIMARY KEY (id, v)) PARTITION BY LIST (v)"),
    SchemaCase.on(.postgres, name: "inheritance", "inheritance", sql: base + "CREATE TABLE child () INHERITS (t)"),
    ["NOTHING", "FULL"].flatMap {
      SchemaCase.on(
        .postgres, name: "published with identity \($0)", "replica_identity",
        sql: base + "ALTER TABLE t REPLICA IDENTITY \($0); CREATE PUBLICATION p FOR TABLE t")
    },
    SchemaCase.on(
      .postgres, name: "forced row security", "row_level_security",
      sql: base
        + "ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (id = 1)"),
    SchemaCase.on(
      .postgres, name: "no right to update", "missing_privilege", sql: base + "REVOKE UPDATE ON t FROM CURRENT_USER"),
    SchemaCase.on(
      .sqlite, .postgres, name: "several at once", "check_constraint", "unique_index", "key_column",
      sql: "CREATE TABLE t (id integer PRIMARY KEY, v text CHECK (v = 'a'), w text UNIQUE)",
      policy: "t: {key: id, fields: [id, v, w]}"),
  ]

  @Test(arguments: Array((inPlace + others).joined()))
  func aBlockerStopsPlanAndRunBeforeAnyWrite(_ schema: SchemaCase) throws {
    let app = try schema.workspace()
    let before = try app.dump(.withState)
    let plan = try app.migrator("plan", exits: 3)
    #expect(Set(plan.blockers).isSuperset(of: schema.codes))
    #expect(plan.json["blockers"].items.allSatisfy { $0["table"] == "t" && !$0["remedy"].text.isEmpty })
    #expect(try app.migrator("run", exits: 3).blockers == plan.blockers)
    try app.expectDump(before)
    #expect(try app.snapshots() == [])
  }

  @Test(arguments: Array(inPlace.joined()))
  func aTwinIsOfferedAndWorksWhereItAvoidsTheBlocker(_ schema: SchemaCase) throws {
    let app = try schema.workspace()
    #expect(try app.migrator("plan", exits: 3).json["blockers"].each("remedy").allSatisfy { $0.contains("into:") })
    try app.setPolicy("t: {fields: {v: {into: v_ciphertext}}}")
    try app.expectRoundTrip(sealing: app.int("SELECT count(v) FROM t"))
  }

  @Test(arguments: Engine.allCases)
  func aRemedyCanBePasted(_ engine: Engine) throws {
    let app = try Workspace(
      engine, Self.base + #"CREATE INDEX "Odd ""name" ON t (substr(v, 1, 3))"#, policy: "t: {fields: [v]}")
    let remedy = try app.migrator("plan", exits: 3).json["blockers"][0]["remedy"].text
    try app.execute(String(remedy.prefix { $0 != ";" }))
    try app.expectRoundTrip(sealing: 3)
  }

  @Test func aRoleThatDoesNotOwnTheTableIsToldSo() throws {
    let app = try Workspace(.postgres, "", owner: .ordinaryRole)
    try app.connectAsSuperuser().execute(Fixture.customers() + "GRANT ALL ON customers TO \(app.name)")
    #expect(try app.migrator("run", exits: 3).blockers.contains("missing_privilege"))
  }

  @Test func aValueTooLargeOnceEncryptedIsABlocker() throws {
    // Compressed, it takes a few megabytes; its size is read from its header.
    let app = try Workspace(
      .postgres,
      """
      CREATE TABLE t (id int PRIMARY KEY, v text COMPRESSION lz4);
      INSERT INTO t VALUES (1, repeat(repeat('x', 1000000), 810))
      """, policy: "t: {fields: [v]}")
    #expect(try app.migrator("plan", exits: 3).blockers == ["value_too_large"])
  }
}
