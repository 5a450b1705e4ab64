import StoreAPI

/// What the catalog says of a table as a whole.
struct Relation: Decodable {
  /// Opens a query with `tree`: the table that `$1` names, and all its partitions.
  static let tree = """
    WITH RECURSIVE tree (oid) AS (
      SELECT $1::text::regclass::oid
      UNION ALL
      SELECT c.oid FROM tree JOIN pg_inherits ON inhparent = tree.oid JOIN pg_class c ON c.oid = inhrelid
      WHERE relispartition)
    """

  /// A part of the table whose updates go to logical subscribers.
  struct Published: Decodable {
    var name: String
    var isFullIdentity: Bool
    var hasIdentity: Bool
  }

  var owner: String
  var role: String
  var isOwned: Bool
  var mayWrite: Bool
  var schema: String
  var mayCreateIndex: Bool
  var hidesRows: Bool
  var isPartitioned: Bool
  var isTyped: Bool
  var hasForeignPartition: Bool
  var bytes: Int
  /// The partitioned table at the top, if this is a partition.
  var root: String?
  var heirs: [String]?
  /// Columns of other tables whose type is this table's row.
  var rowTypeUsers: [String]?
  var partitionKeys: [String]?
  /// At every level, with nil for an expression.
  var partitionColumns: [String?]?
  var published: [Published]?

  static func load(_ table: TableName, _ server: Server) throws -> Relation {
    let query = """
      \(tree), parts AS (SELECT c.* FROM tree JOIN pg_class c USING (oid))
      SELECT relowner::regrole::text AS owner, quote_ident(current_user) AS role,
        (SELECT bool_and(pg_has_role(relowner, 'USAGE')) FROM parts) AS is_owned,
        has_table_privilege(t.oid, 'SELECT') AND has_table_privilege(t.oid, 'UPDATE') AS may_write,
        relnamespace::regnamespace::text AS schema, has_schema_privilege(relnamespace, 'CREATE') AS may_create_index,
        row_security_active(t.oid) AS hides_rows, relkind = 'p' AS is_partitioned, reloftype <> 0 AS is_typed,
        EXISTS (SELECT FROM parts WHERE relkind = 'f') AS has_foreign_partition,
        (SELECT sum(pg_total_relation_size(oid))::int8 FROM parts) AS bytes,
        CASE WHEN relispartition THEN pg_partition_root(t.oid)::text END AS root,
        (SELECT array_agg(inhrelid::regclass::text) FROM pg_inherits WHERE inhparent = t.oid AND relkind = 'r') AS heirs,
        (SELECT array_agg(pg_describe_object(classid, objid, objsubid)) FROM pg_depend JOIN pg_class u ON u.oid = objid
         WHERE refclassid = 'pg_type'::regclass AND classid = 'pg_class'::regclass AND objsubid > 0
           AND refobjid IN (t.reltype, (SELECT typarray FROM pg_type WHERE oid = t.reltype))
           AND u.relkind IN ('r', 'p', 'm') AND u.relnamespace IS DISTINCT FROM to_regnamespace('repack')) AS row_type_users,
        (SELECT array_agg(pg_get_partkeydef(oid)) FROM parts WHERE relkind = 'p') AS partition_keys,
        (SELECT array_agg(attname) FROM tree JOIN pg_partitioned_table ON partrelid = tree.oid
         CROSS JOIN unnest(partattrs) AS number LEFT JOIN pg_attribute ON attrelid = partrelid AND attnum = number
        ) AS partition_columns,
        (SELECT json_agg(json_build_object(
           'name', p.oid::regclass::text, 'is_full_identity', p.relreplident = 'f',
           'has_identity', pg_get_replica_identity_index(p.oid) IS NOT NULL))
         FROM parts p WHERE p.relkind = 'r' AND EXISTS (
           SELECT FROM pg_publication, pg_get_publication_tables(pubname::text) AS listed
           WHERE pubupdate AND (listed.relid = p.oid OR listed.relid IN (SELECT pg_partition_ancestors(p.oid))))
        ) AS published
      FROM pg_class t WHERE t.oid = $1::text::regclass
      """
    guard let relation = try server.fetch(Relation.self, Statement(query, table.sql)).first else {
      throw StoreError(.other, "\(table) is gone")
    }
    return relation
  }
}
