/// The SQL that removes a dependent object, and that makes it again as it was.
struct Recipe {
  private struct Statements: Decodable {
    var removal: String
    var creation: String
    var trimmings: [String]
  }

  let dependent: Dependent
  let removal: String
  let creation: String
  /// Its parts, owner, grants, comments and the like.
  let trimmings: [String]

  var name: String { dependent.description }

  var isRefreshed: Bool { trimmings.contains { $0.hasPrefix("REFRESH") } }

  /// Whether it may read a column's value, and so gain or lose casts when the type changes.
  var followsTypes: Bool { ![.index, .statistics, .foreignKey].contains(dependent.kind) }

  typealias Steps = (now: [String], later: [String])

  /// How to make it with no lock over a read of the table. Nil for what must hold throughout, as uniqueness must, and for
  /// what has partitions.
  var inTwoSteps: Steps? {
    guard !trimmings.contains(where: { $0.hasPrefix("DO ") }), !creation.contains(" ON ONLY ") else { return nil }
    if dependent.kind == .foreignKey, !creation.hasSuffix(" NOT VALID") {
      return (
        [creation + " NOT VALID"] + trimmings,
        [removal.replacing(" DROP CONSTRAINT ", with: " VALIDATE CONSTRAINT ", maxReplacements: 1)]
      )
    }
    guard dependent.kind == .index, creation.hasPrefix("CREATE INDEX "), removal.hasPrefix("DROP INDEX ") else {
      return nil
    }
    let steps = [
      removal.replacing("DROP INDEX ", with: "DROP INDEX CONCURRENTLY IF EXISTS ", maxReplacements: 1),
      creation.replacing("CREATE INDEX ", with: "CREATE INDEX CONCURRENTLY ", maxReplacements: 1).stableWhenReparsed,
    ]
    return ([], steps + trimmings)
  }

  init?(for dependent: Dependent, mayCascade: Bool, _ server: Server) throws {
    if dependent.isRebuiltByServer && !dependent.isOwned { return nil }
    let query: String
    switch dependent.kind {
    case .view, .materializedView: query = Self.view
    case .index: query = Self.index(mayCascade: mayCascade)
    case .foreignKey: query = Self.foreignKey
    case .statistics: query = Self.statistics
    case .trigger: query = Self.trigger
    case .policy: query = Self.policy
    case .rule: query = Self.rule
    case .other: return nil
    }
    let tidied = "SELECT removal, creation, array_remove(trimmings, NULL) AS trimmings FROM (\(query)) AS q"
    guard let found = try server.fetch(Statements.self, Statement(tidied, String(dependent.id))).first else {
      return nil
    }
    self.dependent = dependent
    removal = found.removal
    creation = found.creation
    trimmings = found.trimmings
  }

  static func comment(on target: String, _ description: String) -> String {
    "'COMMENT ON ' || \(target) || ' IS ' || quote_literal(\(description))"
  }

  static func role(_ id: String) -> String { "CASE \(id) WHEN 0 THEN 'PUBLIC' ELSE \(id)::regrole::text END" }

  static func tablespace(of relation: String) -> String {
    "(SELECT ' TABLESPACE ' || quote_ident(spcname) FROM pg_tablespace WHERE oid = \(relation).reltablespace)"
  }

  private static func firing(_ state: String, of target: String, on table: String) -> String {
    """
    'ALTER TABLE ONLY ' || \(table)::regclass::text
      || CASE \(state) WHEN 'D' THEN ' DISABLE ' WHEN 'A' THEN ' ENABLE ALWAYS ' WHEN 'R' THEN ' ENABLE REPLICA ' END
      || \(target)
    """
  }

  /// Each partition's copy of a trigger is enabled or disabled by itself.
  private static let trigger = """
    SELECT 'DROP ' || name AS removal, pg_get_triggerdef(g.oid) AS creation,
      ARRAY(
        SELECT \(firing("copy.tgenabled", of: "format('TRIGGER %I', g.tgname)", on: "copy.tgrelid"))
        FROM pg_trigger copy WHERE copy.tgname = g.tgname AND (copy.oid = g.oid
          OR (copy.tgparentid <> 0 AND copy.tgrelid IN (SELECT relid FROM pg_partition_tree(g.tgrelid)))))
      || (\(comment(on: "name", "obj_description(g.oid, 'pg_trigger')"))) AS trimmings
    FROM pg_trigger g, format('TRIGGER %I ON %s', tgname, tgrelid::regclass) AS name WHERE g.oid = $1::text::oid
    """

  private static let statistics = """
    SELECT 'DROP ' || name AS removal, pg_get_statisticsobjdef(s.oid) AS creation,
      ARRAY[
        format('ALTER %s OWNER TO %s', name, stxowner::regrole),
        format('ALTER %s SET STATISTICS ', name) || nullif(stxstattarget, -1),
        \(comment(on: "name", "obj_description(s.oid, 'pg_statistic_ext')"))] AS trimmings
    FROM pg_statistic_ext s, format('STATISTICS %s.%I', stxnamespace::regnamespace, stxname) AS name
    WHERE s.oid = $1::text::oid
    """

  private static let policy = """
    SELECT 'DROP ' || name AS removal,
      format('CREATE %s AS %s FOR %s TO %s%s%s', name, CASE WHEN polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END,
        CASE polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE'
          ELSE 'ALL' END,
        (SELECT string_agg(\(role("id")), ', ') FROM unnest(polroles) AS id),
        ' USING (' || pg_get_expr(polqual, polrelid) || ')',
        ' WITH CHECK (' || pg_get_expr(polwithcheck, polrelid) || ')') AS creation,
      ARRAY[\(comment(on: "name", "obj_description(p.oid, 'pg_policy')"))] AS trimmings
    FROM pg_policy p, format('POLICY %I ON %s', polname, polrelid::regclass) AS name WHERE p.oid = $1::text::oid
    """

  private static let rule = """
    SELECT 'DROP ' || name AS removal, rtrim(pg_get_ruledef(r.oid), ';') AS creation,
      ARRAY[
        \(firing("ev_enabled", of: "format('RULE %I', rulename)", on: "ev_class")),
        \(comment(on: "name", "obj_description(r.oid, 'pg_rewrite')"))] AS trimmings
    FROM pg_rewrite r, format('RULE %I ON %s', rulename, ev_class::regclass) AS name WHERE r.oid = $1::text::oid
    """
}
