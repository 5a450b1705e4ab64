import Testing
import Wording

/// `plan` stops at code that would ruin ciphertext or be misled by it, and at no other.
struct ColumnUseTests {
  struct Code: Sendable, CustomTestStringConvertible {
    var engine = Engine.postgres
    /// Makes an object called `culprit`.
    var sql: String
    var blocker: String?

    var testDescription: String { sql }
  }

  private static let writes = "trigger_writes_field"
  private static let reads = "trigger_reads_field"
  private static let hides = "row_security_reads_field"
  private static let rests = "dependent_object"
  static let schema = SchemaCase.base + "CREATE TABLE h (id integer, v text, w text);"

  static func trigger(_ body: String, _ blocker: String? = nil, on table: String = "t", after setup: String = "")
    -> Code
  {
    let sql = """
      \(setup); CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $f$
      DECLARE r record; x text; BEGIN \(body); RETURN NEW; END $f$;
      CREATE TRIGGER culprit BEFORE UPDATE ON \(table) FOR EACH ROW EXECUTE FUNCTION f('v')
      """
    return Code(sql: sql, blocker: blocker)
  }

  static func sqlite(_ body: String, _ blocker: String? = nil, on event: String = "AFTER UPDATE OF v ON t") -> Code {
    let sql = "CREATE VIEW s AS SELECT id, v AS u FROM t; CREATE TRIGGER culprit \(event) BEGIN \(body); END"
    return Code(engine: .sqlite, sql: sql, blocker: blocker)
  }

  static func policy(_ test: String, _ blocker: String? = nil, on table: String = "h", after setup: String = "") -> Code
  {
    Code(sql: "\(setup); CREATE POLICY culprit ON \(table) USING (\(test))", blocker: blocker)
  }

  private static func function(_ signature: String, _ body: String) -> String {
    "CREATE FUNCTION \(signature) LANGUAGE plpgsql AS $$ BEGIN \(body); END $$"
  }

  private static let view = "CREATE VIEW s AS SELECT id, v AS u FROM t"

  static let postgresTriggers: [Code] = [
    trigger("NEW.v := lower(NEW.v)", writes),
    trigger(#"IF true THEN New."v" = 'x'; END IF"#, writes),
    trigger("SELECT 1, 'x' INTO STRICT x, NEW.V", writes),
    trigger("UPDATE public.t AS a SET w = 'x', v = NEW.v WHERE a.id = NEW.id", writes, on: "h"),
    trigger("UPDATE t SET (w, v) = (SELECT 'x', 'y')", writes, on: "h"),
    trigger("INSERT INTO t (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET v = 'x'", writes, on: "h"),
    trigger("INSERT INTO t (id, v) VALUES (9, lower(NEW.w))", writes, on: "h"),
    trigger("UPDATE s SET u = 'x'", writes, on: "h", after: view),
    trigger(
      "PERFORM a()", writes, on: "h",
      after: function("b() RETURNS void", "UPDATE t SET v = ''") + ";" + function("a() RETURNS void", "PERFORM b()")),
    trigger(
      "NEW := tidy(NEW)", writes, after: function("tidy(p t) RETURNS t", "p.v := ''; RETURN p")),
    trigger("EXECUTE format($q$UPDATE %I SET v = 'it''s'$q$, TG_TABLE_NAME)", writes),
    trigger("NEW := jsonb_populate_record(NEW, jsonb_build_object(TG_ARGV[0], ''))", writes),
    trigger("EXECUTE 'UPDATE ONLY ' || TG_TABLE_NAME || ' SET v = lower(v)'", writes),
    trigger("SELECT NEW.id, '', NEW.w INTO NEW", writes),
    trigger("INSERT INTO h (v) VALUES (nullif(OLD.v, NEW.v))"),
    trigger("r := NEW; r.v := ''; RETURN r", writes),
    trigger(#"x := E'\''; NEW.v := x"#, writes),
    trigger("IF NEW.v NOT LIKE '%@%' THEN RAISE 'no'; END IF", reads),
    trigger("NEW.w := lower(NEW.v)", reads),
    trigger("x := NEW.v; IF length(x) > 9 THEN RAISE 'no'; END IF", reads),
    trigger("IF to_jsonb(NEW) ->> 'v' = '' THEN RAISE 'no'; END IF", reads),
    trigger("PERFORM a(NEW.v)", reads, after: function("a(p text) RETURNS void", "ASSERT p <> ''")),
    trigger("PERFORM FROM t WHERE v = NEW.w", reads, on: "h"),
    trigger("SELECT * INTO r FROM t; NEW.w := upper(r.v)", reads, on: "h"),
    trigger("NEW.w := 'v'; -- NEW.v := 1\n NULL"),
    trigger("NEW.v := lower(NEW.v); UPDATE t SET w = NEW.v", on: "h"),
    trigger("INSERT INTO h (v, w) VALUES (OLD.v, NEW.v::text); UPDATE h SET v = NEW.v WHERE v = 'x'"),
    trigger("INSERT INTO h (w) SELECT jsonb_build_object('v', OLD.v); INSERT INTO h (w) VALUES (to_jsonb(NEW) - 'v')"),
    trigger(
      "IF NEW.v IS NULL OR OLD.v IS DISTINCT FROM NEW.v OR (OLD.v, OLD.w) <> (NEW.v, NEW.w) THEN NEW.w := ''; END IF"),
    trigger("PERFORM a(OLD.v)", after: function("a(p text) RETURNS void", "INSERT INTO h (v) VALUES (p)")),
  ]

  static let postgresObjects: [Code] = [
    Code(
      sql:
        "CREATE TRIGGER culprit BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger(v)",
      blocker: writes),
    Code(
      sql: """
        CREATE TRIGGER culprit BEFORE UPDATE ON t FOR EACH ROW WHEN (NEW.v <> 'x')
        EXECUTE FUNCTION suppress_redundant_updates_trigger()
        """, blocker: reads),
    Code(
      sql: """
        CREATE TRIGGER culprit BEFORE UPDATE OF v ON t FOR EACH ROW WHEN (OLD.v IS DISTINCT FROM NEW.v)
        EXECUTE FUNCTION suppress_redundant_updates_trigger()
        """),
    Code(sql: "CREATE RULE culprit AS ON INSERT TO h DO ALSO (NOTIFY n; UPDATE t SET v = NEW.w)", blocker: writes),
    Code(sql: "CREATE RULE culprit AS ON DELETE TO t WHERE OLD.v = 'x' DO INSTEAD NOTHING", blocker: reads),
    Code(sql: view + "; CREATE RULE culprit AS ON UPDATE TO s DO INSTEAD UPDATE t SET v = NEW.u WHERE id = OLD.id"),
    policy("v <> 'hidden'", hides, on: "t"),
    policy("to_jsonb(t) ? 'x'", hides, on: "t"),
    policy("id IN (SELECT id FROM t WHERE t.v = current_user)", hides),
    policy("id IN (SELECT id FROM s WHERE u = current_user)", hides, after: view),
    policy("id = me()", hides, after: function("me() RETURNS int", "RETURN (SELECT id FROM t WHERE v = current_user)")),
    policy("w = me()", hides, after: "CREATE FUNCTION me() RETURNS text LANGUAGE sql AS 'SELECT v FROM t LIMIT 1'"),
    policy("v = 'x' AND id IN (SELECT id FROM s)", after: view),
    policy("v IS NOT NULL AND w = 'v'", on: "t"),
    Code(sql: "CREATE PUBLICATION culprit FOR TABLE t WHERE (v <> 'x')", blocker: "twin_not_published"),
    Code(sql: "CREATE VIEW culprit AS SELECT id FROM t WHERE v <> 'x'", blocker: "dependent_object"),
    Code(sql: "CREATE VIEW culprit AS SELECT v || w AS both FROM t WHERE v IS NOT NULL ORDER BY v"),
    Code(
      sql: "CREATE VIEW culprit AS SELECT id FROM (SELECT id, lower(v) AS l FROM t) q WHERE l = 'x'", blocker: rests),
    Code(
      sql: "CREATE VIEW s AS SELECT lower(v) AS l FROM t; CREATE VIEW culprit AS SELECT 1 FROM s WHERE l = 'x'",
      blocker: rests),
    Code(sql: "CREATE VIEW s AS SELECT count(v) AS n FROM t; CREATE VIEW culprit AS SELECT 1 FROM s WHERE n > 1"),
    Code(sql: function("culprit(x text) RETURNS bool", "RETURN EXISTS (SELECT FROM t WHERE v = x)"), blocker: rests),
    Code(sql: function("culprit(x text) RETURNS void", "UPDATE t SET v = lower(x)"), blocker: rests),
    Code(sql: function("culprit(x text) RETURNS void", "UPDATE t SET v = x; INSERT INTO t (id, v) VALUES (9, x)")),
    Code(sql: "CREATE FUNCTION culprit(n int) RETURNS text LANGUAGE sql AS 'SELECT v FROM t WHERE id = n'"),
    trigger("INSERT INTO t (id, v) VALUES (NEW.id, NEW.v)", "trigger_fills_field", on: "h"),
    trigger("INSERT INTO t (id, v) VALUES (NEW.id, NULL)", on: "h"),
    trigger("INSERT INTO t (id, v) VALUES (-OLD.id, OLD.v)"),
  ]

  static let sqliteObjects: [Code] = [
    sqlite("UPDATE t SET v = lower(NEW.v) WHERE id = NEW.id", writes),
    sqlite("UPDATE OR IGNORE [T] SET `V` = NEW.w", writes, on: "AFTER INSERT ON h"),
    sqlite("SELECT RAISE(ABORT, 'no') WHERE NEW.v NOT LIKE '%@%'", reads),
    sqlite("SELECT 1", reads, on: "AFTER INSERT ON t WHEN length(NEW.v) > 3"),
    sqlite("UPDATE t SET w = lower(v) WHERE id = NEW.id", reads),
    sqlite("DELETE FROM h WHERE id IN (SELECT id FROM s WHERE u = 'x')", reads, on: "AFTER INSERT ON h"),
    sqlite("UPDATE t SET w = 'v' WHERE id = NEW.id; INSERT INTO h (v) VALUES (OLD.v)"),
    sqlite("UPDATE h SET v = lower(v)", on: "AFTER UPDATE ON t WHEN OLD.v IS NOT NEW.v AND NEW.v NOT NULL"),
    sqlite("SELECT 1", on: "AFTER UPDATE ON t WHEN ifnull(OLD.v, '') <> ifnull(NEW.v, '')"),
    sqlite("UPDATE t SET v = NEW.u WHERE id = OLD.id", on: "INSTEAD OF UPDATE ON s"),
    Code(
      engine: .sqlite, sql: "CREATE VIEW culprit AS SELECT h.id FROM h JOIN t ON t.v = h.v", blocker: "dependent_object"
    ),
  ]

  @Test(arguments: postgresTriggers + postgresObjects + sqliteObjects)
  func thePlanStopsAtWhatCiphertextWouldBreak(_ code: Code) throws {
    let app = try Workspace(code.engine, Self.schema + code.sql, policy: "t: {fields: [v]}")
    let plan = try app.migrator("plan", exits: code.blocker == nil ? 0 : 3)
    guard let blocker = code.blocker else { return }
    let found = try #require(plan.json["blockers"].items.first { $0["code"].text == blocker })
    #expect(found["column"] == "v" && found["message"].text.contains("culprit"))
    // A function goes after what calls it.
    let functions = plan.json["blockers"].each("remedy").filter { $0.hasPrefix("DROP ROUTINE") }
    for remedy in ([found["remedy"].text] + functions).uniqued() {
      try app.execute(String(remedy.prefix { $0 != ";" }))
    }
    try app.migrator("plan")
  }

  @Test func aViewThatComputesIsNamedAndHoldsUpEmptying() throws {
    let views = "CREATE VIEW total AS SELECT max(v) FROM t; CREATE VIEW shown AS SELECT w, count(id) FROM t"
    let app = try Workspace(.sqlite, Self.schema + views, policy: "t: {fields: [v, w]}")
    let warnings = try app.migrator("plan").json["warnings"].items.filter { $0["code"] == "computes_by_field" }
    #expect(warnings.map { $0["column"].text } == ["v"])
    try app.setPolicy("t: {fields: {v: {into: a}, w: {into: b}}}")
    try app.migrator("run")
    #expect(try app.migrator("finalize --yes", exits: 3).json["blockers"].each("column") == ["v"])
  }

  @Test func initSealsAHistoryAsItsSourceAndLeavesWhatATriggerFillsWithPlaintext() throws {
    let app = try Workspace(
      .sqlite,
      """
      CREATE TABLE changes (id integer PRIMARY KEY, email text); CREATE TABLE forms (id integer PRIMARY KEY, answer text);
      CREATE TABLE users (id integer PRIMARY KEY, email text, phone text); INSERT INTO users VALUES (1, 'hush', 'hush');
      CREATE TRIGGER keep AFTER UPDATE ON users BEGIN INSERT INTO changes (email) VALUES (OLD.email); END;
      CREATE TRIGGER sign_up AFTER INSERT ON forms BEGIN INSERT INTO users (phone) VALUES (NEW.answer); END;
      """)
    #expect(
      try app.discover().verdicts == ["changes.email": "email", "users.email": "email", "users.phone": "blocked"])
    try app.migrator("run")
    try app.execute("UPDATE users SET phone = NULL")
    #expect(try app.migrator("verify").json["counts"]["sealed"] == 2)
  }

  @Test func aTriggerOnAPartitionMayAssignAQuotedName() throws {
    let table = """
      CREATE TABLE p (id int PRIMARY KEY, "Mail" text, mail text) PARTITION BY RANGE (id);
      CREATE TABLE rest PARTITION OF p DEFAULT
      """
    let code = Self.trigger(#"NEW."Mail" := ''"#, on: "rest", after: table)
    let app = try Workspace(.postgres, code.sql, policy: "p: {fields: [Mail, mail]}")
    let blockers = try app.migrator("plan", exits: 3).json["blockers"]
    #expect(blockers.each("code") == [Self.writes] && blockers.each("column") == ["Mail"])
  }

  @Test func aTriggerMayNotAssignATwin() throws {
    let code = Self.sqlite("UPDATE t SET w = trim(w)")
    let app = try Workspace(.sqlite, SchemaCase.table + code.sql, policy: "t: {fields: {v: {into: w}}}")
    #expect(try app.migrator("plan", exits: 3).blockers == [Self.writes])
  }

  @Test(arguments: [
    policy("v IS NULL", hides, on: "t"), trigger("NEW.w := lower(NEW.v)", reads),
    sqlite("SELECT RAISE(ABORT, 'no') WHERE NEW.v IS NULL", reads),
  ])
  func thePlaintextBesideATwinStaysWhileCodeNeedsIt(_ code: Code) throws {
    let app = try Workspace(code.engine, Self.schema + code.sql, policy: "t: {fields: {v: {into: sealed}}}")
    #expect(try app.migrator("run").warnings.contains("twin_not_final"))
    #expect(try app.migrator("finalize --yes", exits: 3).blockers == [code.blocker])
    #expect(try app.int("SELECT count(v) FROM t") == 3)
  }

  @Test(arguments: [sqlite("UPDATE t SET w = lower(v)", reads), sqlite("UPDATE t SET v = lower(v)", writes)])
  func aRunThatHasBegunStopsOnlyIfItWouldLoseMore(_ code: Code) throws {
    let app = try Workspace(.sqlite, Self.schema, policy: "t: {fields: [v]}")
    try app.migrator("run --batch-size 1 --max-batches 1", exits: 4, saying: "--max-batches was reached")
    try app.execute(code.sql)
    let run = try app.migrator("run", exits: code.blocker == Self.writes ? 3 : 0)
    #expect((run.blockers + run.warnings).contains { $0 == code.blocker })
    try app.migrator("rollback")
  }

  @Test(
    arguments: Engine.allCases,
    [
      ("id IN (SELECT id FROM t WHERE v = 'x')", true), ("id IN (SELECT id FROM s WHERE u = 'x')", true),
      ("v = 'x' AND id IN (SELECT id FROM t WHERE t.w = 'a')", false),
    ])
  func aConditionMayNotReadAnotherTablesField(_ engine: Engine, when: (sql: String, isBlocked: Bool)) throws {
    let other = #"h: {key: [id], when: "\#(when.sql)", fields: [w]}"#
    let sql = SchemaCase.base + "CREATE TABLE h (id integer PRIMARY KEY, v text, w text);" + Self.view
    let app = try Workspace(engine, sql, policy: "t: {fields: [v]}, \(other)")
    let expected = when.isBlocked ? ["condition_reads_field"] : []
    #expect(try app.migrator("plan", exits: nil).blockers == expected)
    try app.setPolicy("t: {fields: [v]}")
    try app.migrator("run")
    try app.setPolicy(other)
    #expect(try app.migrator("plan", exits: nil).blockers == expected)
  }
}
