import StoreAPI

/// An object that a change of a column's type would be refused for, or would not leave as it was. It uses the column
/// directly, through views, or through an index that holds the column.
struct Dependent: Decodable {
  enum Kind: String, Decodable {
    case view, trigger, policy, rule, index, statistics
    case materializedView = "materialized view"
    case foreignKey = "foreign key"
    /// Something that we do not know how to re-create.
    case other
  }

  var kind: Kind
  var id: Int
  /// As the catalog describes it: "view public.orders".
  var description: String
  /// The view itself, or the table or view that the object is on.
  var relation: String?
  /// The columns that it rests on, and those of them that it names itself.
  var columns: [String]
  var directColumns: [String]?
  /// Whether this role can drop it and make it again.
  var isOwned: Bool
  /// Whether ALTER TABLE would make it again by itself, though without all its names and settings.
  var isRebuiltByServer: Bool
  var hasCondition: Bool
  var isRecursive: Bool

  /// Each comes after all that it rests on. A view stands for the rule that defines it, and a partitioned index or
  /// foreign key for its parts.
  static func all(of table: TableName, _ server: Server) throws -> [Dependent] {
    let query = """
      \(Relation.tree), \(indexed), \(users), objects AS (
        SELECT class, id, max(depth) AS depth, array_agg(DISTINCT col) AS columns,
          array_agg(DISTINCT col) FILTER (WHERE is_direct) AS direct_columns
        FROM users GROUP BY class, id)
      SELECT CASE WHEN g.oid IS NOT NULL THEN 'trigger' WHEN p.oid IS NOT NULL THEN 'policy'
          WHEN r.oid IS NOT NULL THEN 'rule' WHEN 'e' <> ALL (s.stxkind) THEN 'statistics'
          WHEN k.contype = 'f' AND \(firesAsUsual) THEN 'foreign key' WHEN class <> 'pg_class'::regclass THEN 'other'
          WHEN relkind = 'v' THEN 'view' WHEN relkind = 'm' THEN 'materialized view'
          WHEN relkind IN ('i', 'I') THEN 'index' ELSE 'other' END AS kind,
        id::int8, pg_describe_object(class, id, 0) AS description, c.oid::regclass::text AS relation, columns,
        direct_columns, g.tgqual IS NOT NULL AS has_condition, depth = 0 AS is_rebuilt_by_server,
        class = 'pg_class'::regclass AND coalesce(pg_get_viewdef(id) LIKE '%WITH RECURSIVE %', false) AS is_recursive,
        \(mayRecreate) AS is_owned
      FROM objects
      LEFT JOIN pg_trigger g ON class = 'pg_trigger'::regclass AND g.oid = id
      LEFT JOIN pg_policy p ON class = 'pg_policy'::regclass AND p.oid = id
      LEFT JOIN pg_rewrite r ON class = 'pg_rewrite'::regclass AND r.oid = id
      LEFT JOIN pg_constraint k ON class = 'pg_constraint'::regclass AND k.oid = id
      LEFT JOIN pg_statistic_ext s ON class = 'pg_statistic_ext'::regclass AND s.oid = id
      LEFT JOIN pg_class c ON c.oid = coalesce(
        g.tgrelid, p.polrelid, r.ev_class, k.conrelid, s.stxrelid, CASE WHEN class = 'pg_class'::regclass THEN id END)
      WHERE coalesce(g.tgparentid, k.conparentid, 0) = 0 ORDER BY depth, description
      """
    return try server.fetch(Dependent.self, Statement(query, table.sql))
  }

  /// Each index with each column that it holds or reads. A change of that column's type replaces the index.
  private static let indexed = """
    indexed AS (
      SELECT indexrelid, attname, indisvalid, indisexclusion, num_nonnulls(indexprs, indpred) > 0 AS is_computed
      FROM tree JOIN pg_index ON indrelid = tree.oid JOIN pg_attribute ON attrelid = indrelid AND attnum > 0
      WHERE attnum = ANY (indkey) OR EXISTS (
        SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = indexrelid
          AND refclassid = 'pg_class'::regclass AND refobjid = indrelid AND refobjsubid = attnum))
    """

  /// ALTER TABLE itself keeps sequences, constraints, defaults and an ordinary table's plain indexes as they were.
  private static var users: String {
    let user = "CASE WHEN r.oid IS NULL THEN d.classid ELSE 'pg_class'::regclass END, coalesce(r.ev_class, d.objid)"
    let definingRule = """
      LEFT JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid AND r.rulename = '_RETURN'
      """
    return """
      users (class, id, col, depth, is_direct) AS (
        SELECT \(user), attname, (s.oid IS NULL)::int, s.oid IS NULL
        FROM tree JOIN pg_depend d ON refclassid = 'pg_class'::regclass AND refobjid = tree.oid
        JOIN pg_attribute ON attrelid = tree.oid AND attnum = refobjsubid \(definingRule)
        LEFT JOIN pg_statistic_ext s
          ON d.classid = 'pg_statistic_ext'::regclass AND s.oid = d.objid AND 'e' <> ALL (stxkind)
        WHERE d.classid <> ALL ('{pg_class, pg_constraint, pg_attrdef}'::regclass[])
        UNION
        SELECT c.tableoid, c.oid, attname, 0, false FROM indexed JOIN pg_class c ON c.oid = indexrelid
        WHERE NOT relispartition AND NOT indisexclusion AND (relkind = 'I' OR (is_computed AND indisvalid))
        UNION
        SELECT \(user), attname, 1, false
        FROM indexed, LATERAL (
          SELECT 'pg_class'::regclass::oid, indexrelid
          UNION ALL
          SELECT refclassid, refobjid FROM pg_depend
          WHERE classid = 'pg_class'::regclass AND objid = indexrelid AND refclassid = 'pg_constraint'::regclass
        ) AS replaced (class, id)
        JOIN pg_depend d ON refclassid = replaced.class AND refobjid = replaced.id AND deptype = 'n' \(definingRule)
        UNION
        SELECT \(user), col, depth + 1, false
        FROM users JOIN pg_class v ON class = 'pg_class'::regclass AND v.oid = id AND v.relkind IN ('v', 'm'),
        LATERAL (
          SELECT classid, objid, deptype FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND refobjid = v.oid
          UNION ALL
          SELECT classid, objid, deptype FROM pg_depend WHERE refclassid = 'pg_type'::regclass
            AND refobjid IN (v.reltype, (SELECT typarray FROM pg_type WHERE oid = v.reltype))
        ) AS d \(definingRule)
        WHERE d.deptype <> 'i' AND d.classid <> 'pg_attrdef'::regclass AND r.ev_class IS DISTINCT FROM v.oid
          AND NOT EXISTS (SELECT FROM pg_index WHERE d.classid = 'pg_class'::regclass AND indexrelid = d.objid)
          AND depth < 100)
      """
  }

  /// A foreign key that is made again would be enforced again.
  private static let firesAsUsual = """
    NOT EXISTS (
      \(Constraint.family(of: "k.oid")) SELECT FROM family JOIN pg_trigger ON tgconstraint = family.oid
      WHERE tgenabled <> 'O')
    """

  /// Checking a foreign key reads every row of its table.
  private static let mayRecreate = """
    current_setting('is_superuser')::boolean OR NOT EXISTS (
      SELECT FROM (SELECT class, id UNION ALL SELECT tableoid, oid FROM pg_rewrite WHERE ev_class = id) AS part
      JOIN pg_depend ON classid = part.class AND objid = part.id, pg_identify_object(refclassid, refobjid, 0) AS named
      WHERE NOT has_schema_privilege(to_regnamespace(named.schema), 'USAGE')
    ) AND NOT EXISTS (
      SELECT FROM (SELECT c.oid UNION SELECT relid FROM pg_partition_tree(c.oid)) AS part JOIN pg_class m USING (oid)
      WHERE NOT pg_has_role(m.relowner, 'USAGE') OR (k.convalidated AND row_security_active(m.oid))
          OR (m.relkind IN ('v', 'm') AND NOT pg_has_role(m.relowner,
            CASE WHEN current_setting('server_version_num')::int >= 160000 THEN 'SET' ELSE 'MEMBER' END))
        OR (class = 'pg_class'::regclass AND NOT (has_schema_privilege(m.relowner, m.relnamespace, 'CREATE')
          AND (m.reltablespace = 0 OR has_tablespace_privilege(m.reltablespace, 'CREATE'))))
    ) AND c.oid IS NOT NULL AND coalesce(has_table_privilege(k.confrelid, 'REFERENCES'), true)
    AND (s.oid IS NULL OR (pg_has_role(stxowner, 'USAGE') AND has_schema_privilege(stxowner, stxnamespace, 'CREATE')))
    """

  var isGuard: Bool { description.contains(" \(GuardTrigger.prefix)") && kind == .trigger }
}
