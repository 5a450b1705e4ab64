import Testing

/// `plan` names a view, trigger or function exactly if the run would break it.
struct DatabaseCodeTests {
  struct Code: Sendable, CustomTestStringConvertible {
    var engine: Engine
    /// Makes an object called `reader`.
    var sql: String
    var use: String
    var warning: String?

    var testDescription: String { sql }
  }

  private static let breaks = "whole_row_reader"

  private static func trigger(_ body: String, _ warning: String? = nil, scope: String = "FOR EACH ROW") -> Code {
    let sql = """
      CREATE FUNCTION reader() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN \(body); RETURN NULL; END $$;
      CREATE TRIGGER a AFTER UPDATE ON t \(scope) EXECUTE FUNCTION reader()
      """
    return Code(engine: .postgres, sql: sql, use: "UPDATE t SET w = w || '!'", warning: warning)
  }

  private static func function(_ rest: String, _ warning: String? = nil) -> Code {
    Code(engine: .postgres, sql: "CREATE FUNCTION reader() RETURNS \(rest)", use: "SELECT reader()", warning: warning)
  }

  private static func view(_ rest: String, _ warning: String? = nil) -> Code {
    Code(engine: .sqlite, sql: "CREATE VIEW reader \(rest)", use: "SELECT * FROM reader", warning: warning)
  }

  private static func sqliteTrigger(_ body: String, _ warning: String? = nil) -> Code {
    Code(
      engine: .sqlite, sql: "CREATE TABLE e (x); CREATE TRIGGER reader AFTER INSERT ON e BEGIN \(body); END",
      use: "INSERT INTO e VALUES (1)", warning: warning)
  }

  static let code: [Code] = [
    trigger("INSERT INTO h SELECT OLD.*", breaks),
    trigger("INSERT INTO h VALUES (NEW.*)", breaks),
    trigger("EXECUTE 'INSERT INTO h SELECT ($1).*' USING NEW", breaks),
    trigger("INSERT INTO h SELECT * FROM public.t WHERE id = NEW.id", breaks),
    trigger("INSERT INTO h SELECT o.* FROM gone o", breaks, scope: "REFERENCING OLD TABLE AS gone"),
    trigger("DECLARE r t; BEGIN r := OLD; INSERT INTO h SELECT r.*; END", breaks),
    trigger("INSERT INTO h TABLE gone", breaks, scope: "REFERENCING OLD TABLE AS gone"),
    trigger("PERFORM ROW(OLD.*)::h", breaks),
    trigger("IF OLD.* IS DISTINCT FROM NEW.* THEN INSERT INTO h (w) VALUES (to_json(NEW.*)); END IF"),
    trigger("INSERT INTO h (id) SELECT count(*) * 2 FROM t WHERE EXISTS (SELECT * FROM t)"),
    Code(
      engine: .postgres, sql: "CREATE RULE reader AS ON UPDATE TO t DO ALSO INSERT INTO h SELECT OLD.*",
      use: "UPDATE t SET w = 'x'"),
    function("void LANGUAGE sql AS 'INSERT INTO h SELECT * FROM t'", breaks),
    function("SETOF h LANGUAGE sql AS 'SELECT * FROM t'", breaks),
    function("SETOF t LANGUAGE sql AS 'SELECT id, v, w FROM t'", breaks),
    function("SETOF t LANGUAGE plpgsql AS 'BEGIN RETURN QUERY SELECT * FROM t; END'"),
    function("TABLE (e varchar) LANGUAGE plpgsql AS 'BEGIN RETURN QUERY SELECT v FROM t; END'", "dependent_object"),
    function("SETOF varchar LANGUAGE plpgsql AS 'BEGIN RETURN QUERY SELECT v FROM t; END'", "dependent_object"),
    function("varchar LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT v FROM t LIMIT 1); END'"),
    view("AS SELECT * FROM t UNION ALL SELECT * FROM h", breaks),
    view("AS SELECT id, v, w FROM h EXCEPT SELECT x.* FROM [T] AS x", breaks),
    view("(a, b, c) AS SELECT * FROM t", breaks),
    view("AS SELECT * FROM s UNION SELECT * FROM h; CREATE VIEW s AS SELECT * FROM t", breaks),
    view("AS SELECT * FROM t"),
    view("AS SELECT id, v, w FROM t UNION SELECT * FROM h WHERE id IN (SELECT id FROM t)"),
    sqliteTrigger("INSERT INTO h SELECT * FROM t", breaks),
    sqliteTrigger("INSERT OR IGNORE INTO t VALUES (1, 'x', 'y')", breaks),
    sqliteTrigger("INSERT INTO h (id) SELECT count(*) FROM t; INSERT INTO t (w) VALUES ('x')"),
  ]

  @Test(arguments: code)
  func thePlanNamesWhatTheRunBreaks(_ code: Code) throws {
    let app = try Workspace(
      code.engine, SchemaCase.base + "CREATE TABLE h (id integer, v text, w text);" + code.sql,
      policy: "t: {fields: [v]}")
    try app.execute(code.use)
    let isBlocked = code.warning == Self.breaks
    let plan = try app.migrator("plan", exits: isBlocked ? 3 : 0)
    let named = plan.json[isBlocked ? "blockers" : "warnings"].items.filter {
      [Self.breaks, "dependent_object"].contains($0["code"].text)
    }
    #expect(named.map { $0["code"].text } == [code.warning].compactMap(\.self))
    #expect(named.allSatisfy { $0["message"].text.contains("reader") })
    #expect(named.allSatisfy { $0["column"] == (code.warning == Self.breaks ? .null : "v") })
    if isBlocked {
      try app.execute("ALTER TABLE t ADD COLUMN added integer")
    } else {
      try app.migrator("run")
    }
    #expect(((try? app.execute(code.use)) == nil) == (code.warning != nil))
  }

  @Test(arguments: [trigger("INSERT INTO h SELECT OLD.*"), sqliteTrigger("INSERT INTO h SELECT * FROM t")])
  func withNoAddedColumnNothingBreaks(_ code: Code) throws {
    let app = try Workspace(
      code.engine, SchemaCase.base + "CREATE TABLE h (id integer, v text, w text);" + code.sql,
      policy: "t: {version_column: none, fields: [v]}")
    #expect(try !app.migrator("run").warnings.contains(Self.breaks))
    try app.execute(code.use)
  }
}
