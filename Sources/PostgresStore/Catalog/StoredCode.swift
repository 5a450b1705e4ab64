import StoreAPI

/// A function, view, trigger, rule or row security policy that may reach a table, directly or through others.
struct StoredCode: Decodable {
  enum Kind: String, Decodable {
    case function, view, trigger, rule, policy
    /// The table itself, or one of its partitions.
    case part
  }

  var kind: Kind
  var name: String
  /// The function, view or part itself, or the table that the rest are on.
  var owner: TableName
  /// A body, a query or a definition; a policy's two conditions.
  var source: String
  /// A function's inputs, or a trigger's transition tables.
  var names: [String]?
  /// The rest are a trigger's function.
  var function: String?
  var language: String?
  var body: String?
  /// What a remedy does to it.
  var removal: String?

  static func all(around table: TableName, _ server: Server) throws -> [StoredCode] {
    let query = """
      \(Relation.tree), \(functions), \(near), \(called)
      SELECT 'part' AS kind, relname AS name, \(name(of: "c.oid")) AS owner, '' AS source, NULL::name[] AS names,
        NULL::name AS function, NULL::name AS language, NULL AS body, NULL AS removal
      FROM tree JOIN pg_class c USING (oid)
      UNION ALL \(definitions) UNION ALL \(triggers) UNION ALL \(rules) UNION ALL \(policies)
      ORDER BY 1, 2, 9
      """
    return try server.fetch(StoredCode.self, Statement(query, table.sql))
  }

  private static func name(of relation: String) -> String {
    """
    (SELECT jsonb_build_object('schema', nspname, 'name', relname)
     FROM pg_class named JOIN pg_namespace n ON n.oid = relnamespace WHERE named.oid = \(relation))
    """
  }

  /// Those that can be read, without the many that extensions bring.
  private static let functions = """
    functions AS MATERIALIZED (
      SELECT p.oid, lower(proname::text COLLATE "default") AS name, lower(prosrc COLLATE "default") AS text
      FROM pg_proc p JOIN pg_language l ON l.oid = prolang
      WHERE lanname IN ('plpgsql', 'sql') AND prokind IN ('f', 'p')
        AND pronamespace NOT IN ('pg_catalog'::regnamespace, 'information_schema'::regnamespace)
        AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = p.tableoid AND objid = p.oid AND deptype = 'e'))
    """

  /// The table, and each view or function that names something in here. Postgres records no dependency for a body
  /// that it keeps as text.
  private static let near = """
    near (class, id, name) AS (
      SELECT c.tableoid, c.oid, lower(relname::text COLLATE "default") FROM tree JOIN pg_class c USING (oid)
      UNION
      SELECT users.* FROM near, LATERAL (
        SELECT 'pg_proc'::regclass::oid, f.oid, f.name FROM functions f WHERE strpos(f.text, near.name) > 0
        UNION ALL
        SELECT classid, f.oid, f.name FROM pg_depend JOIN functions f ON classid = 'pg_proc'::regclass AND f.oid = objid
        WHERE refclassid = near.class AND refobjid = near.id
        UNION ALL
        SELECT v.tableoid, v.oid, lower(relname::text COLLATE "default")
        FROM pg_depend JOIN pg_rewrite r ON classid = r.tableoid AND r.oid = objid JOIN pg_class v ON v.oid = ev_class
        WHERE refclassid = near.class AND refobjid = near.id AND rulename = '_RETURN') AS users),
    users AS (SELECT classid, objid FROM near JOIN pg_depend ON refclassid = class AND refobjid = id)
    """

  /// The functions that all of this calls, and may hand a row or a value to.
  private static let called = """
    called (id) AS (
      SELECT id FROM near WHERE class = 'pg_proc'::regclass
      UNION
      SELECT refobjid FROM users JOIN pg_depend USING (classid, objid) WHERE refclassid = 'pg_proc'::regclass
      UNION
      SELECT callee.oid FROM called JOIN functions caller ON caller.oid = id
      JOIN functions callee ON strpos(caller.text, callee.name) > 0)
    """

  private static let definitions = """
    SELECT 'function', proname, jsonb_build_object('schema', nspname, 'name', proname),
      CASE WHEN prosrc <> '' THEN prosrc
        ELSE substring(pg_get_functiondef(p.oid) FROM '\\n((?:BEGIN ATOMIC|RETURN ).*)$') END,
      (SELECT array_agg(argument::name ORDER BY place)
       FROM unnest(proargnames, proargmodes) WITH ORDINALITY AS listed (argument, mode, place)
       WHERE coalesce(mode, 'i') IN ('i', 'b', 'v')), NULL, NULL, NULL,
      format('DROP ROUTINE %s', p.oid::regprocedure)
    FROM called JOIN functions f ON f.oid = id JOIN pg_proc p ON p.oid = id JOIN pg_namespace n ON n.oid = pronamespace
    WHERE prorettype <> 'trigger'::regtype AND (prosrc <> '' OR pg_get_functiondef(p.oid) ~ '\\n(BEGIN ATOMIC|RETURN )')
    UNION ALL
    SELECT 'view', relname, \(name(of: "v.oid")), pg_get_viewdef(v.oid), NULL, NULL, NULL, NULL,
      format('DROP %sVIEW %s', CASE relkind WHEN 'm' THEN 'MATERIALIZED ' END, v.oid::regclass)
    FROM near JOIN pg_class v ON v.tableoid = class AND v.oid = id WHERE relkind IN ('v', 'm')
    """

  /// A partition's copy of a trigger is told of only where its original is not.
  private static let triggers = """
    SELECT 'trigger', tgname, \(name(of: "tgrelid")), pg_get_triggerdef(g.oid),
      array_remove(ARRAY[tgoldtable, tgnewtable], NULL), proname, lanname, prosrc,
      format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass)
    FROM pg_trigger g JOIN pg_proc p ON p.oid = tgfoid JOIN pg_language l ON l.oid = prolang
    WHERE (g.tableoid, g.oid) IN (TABLE users) AND tgenabled <> 'D' AND NOT tgisinternal
      AND NOT starts_with(tgname, '\(GuardTrigger.prefix)')
      AND NOT EXISTS (
        SELECT FROM pg_trigger original WHERE original.oid = g.tgparentid AND original.tgenabled <> 'D'
          AND (original.tableoid, original.oid) IN (TABLE users))
    """

  private static let rules = """
    SELECT 'rule', rulename, \(name(of: "ev_class")), pg_get_ruledef(r.oid), NULL, NULL, NULL, NULL,
      format('DROP RULE %I ON %s', rulename, ev_class::regclass)
    FROM pg_rewrite r WHERE (r.tableoid, r.oid) IN (TABLE users) AND rulename <> '_RETURN' AND ev_enabled <> 'D'
    """

  /// To drop a restrictive policy would show the rows that it hides, so that one is closed instead.
  private static let policies = """
    SELECT 'policy', polname, \(name(of: "polrelid")),
      concat_ws('; ', pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck, polrelid)), NULL, NULL, NULL, NULL,
      CASE WHEN polpermissive THEN format('DROP POLICY %I ON %s', polname, polrelid::regclass)
        ELSE format('ALTER POLICY %I ON %s%s%s', polname, polrelid::regclass,
          CASE WHEN polqual IS NOT NULL THEN ' USING (false)' END,
          CASE WHEN polwithcheck IS NOT NULL THEN ' WITH CHECK (false)' END) END
    FROM pg_policy p WHERE (p.tableoid, p.oid) IN (TABLE users)
    """
}

extension CodeReader {
  init(of table: TableName, columns: [String], through code: [StoredCode]) {
    let definitions = code.filter { $0.kind == .function || $0.kind == .view }.map {
      CodeDefinition(
        $0.kind == .view ? .view : .function, named: $0.owner, body: SQLText.tokens(of: $0.source),
        parameters: $0.names ?? [])
    }
    let parts = code.filter { $0.kind == .part }.map(\.owner)
    self.init(of: table, parts: parts, columns: columns, through: definitions, foldsCase: false)
  }
}
