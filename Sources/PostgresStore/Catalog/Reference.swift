/// A valid foreign key, whose rows Postgres checks when it is made again.
struct Reference: Decodable {
  /// True if some row has no parent, as after a load with triggers off.
  var isBroken: String
  var removal: String

  init?(_ dependent: Dependent, _ server: Server) throws {
    guard dependent.kind == .foreignKey, dependent.isOwned else { return nil }
    func rows(of table: String) -> String {
      "(SELECT CASE relkind WHEN 'r' THEN 'ONLY ' ELSE '' END || oid::regclass::text FROM pg_class WHERE oid = \(table))"
    }
    let query = """
      SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS removal,
        format('EXISTS (SELECT FROM %s AS child WHERE num_nulls(%s) %s AND NOT EXISTS (SELECT FROM %s AS parent WHERE %s))',
          \(rows(of: "conrelid")), names, CASE confmatchtype WHEN 'f' THEN '< ' || cardinality(conkey) ELSE '= 0' END,
          \(rows(of: "confrelid")), matches) AS is_broken
      FROM pg_constraint k, LATERAL (
        SELECT string_agg(format('child.%I', c.attname), ', ') AS names,
          string_agg(format('parent.%I OPERATOR(%s.%s) child.%I%s', p.attname, oprnamespace::regnamespace, oprname,
            c.attname, ' COLLATE ' || nullif(p.attcollation, 0)::regcollation::text), ' AND ') AS matches
        FROM unnest(conkey, confkey, conpfeqop) AS pair (child, parent, equality)
        JOIN pg_attribute c ON c.attrelid = conrelid AND c.attnum = child
        JOIN pg_attribute p ON p.attrelid = confrelid AND p.attnum = parent JOIN pg_operator o ON o.oid = equality
      ) AS pairs
      WHERE k.oid = $1::text::oid AND convalidated AND has_table_privilege(conrelid, 'SELECT')
        AND NOT coalesce((to_jsonb(k) ->> 'conperiod')::boolean, false)
      """
    guard let reference = try server.fetch(Self.self, Statement(query, String(dependent.id))).first else { return nil }
    self = reference
  }
}
