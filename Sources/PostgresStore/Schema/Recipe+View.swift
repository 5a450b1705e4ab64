extension Recipe {
  /// All that a user can set. Some servers keep options of their own beside them, and refuse to have those set.
  private static let columnOptions = "'n_distinct', 'n_distinct_inherited'"

  private static func grants(_ list: String, columns: String = "''") -> String {
    """
    SELECT format('GRANT %s ON %s TO %s%s', string_agg(privilege_type || \(columns), ', '), name, \(role("grantee")),
      CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
    FROM aclexplode(\(list)) WITH ORDINALITY AS item GROUP BY grantee, is_grantable ORDER BY min(ordinality)
    """
  }

  /// A new view gets our role's default privileges, so those are taken away before its own are granted.
  static let view = """
    SELECT format('DROP %s %s', kind, name) AS removal,
      format('CREATE %s %s%s%s%s AS %s%s', kind, name,
        (SELECT ' USING ' || quote_ident(amname) FROM pg_am
         WHERE oid = relam AND amname <> current_setting('default_table_access_method')),
        ' WITH (' || array_to_string(reloptions || (
          SELECT array_agg('toast.' || option) FROM pg_class t, unnest(t.reloptions) AS option
          WHERE t.oid = c.reltoastrelid), ', ') || ')',
        \(tablespace(of: "c")),
        rtrim(pg_get_viewdef(c.oid), ';'), CASE relkind WHEN 'm' THEN ' WITH NO DATA' END) AS creation,
      ARRAY(
        SELECT DISTINCT format('REVOKE ALL ON %s FROM %s', name, \(role("grantee")))
        FROM pg_default_acl, aclexplode(defaclacl)
        WHERE defaclrole = quote_ident(current_user)::regrole AND defaclobjtype = 'r' AND grantee <> defaclrole
          AND defaclnamespace IN (0, relnamespace))
      || ARRAY[
        format('ALTER %s %s OWNER TO %s', kind, name, relowner::regrole),
        CASE WHEN relacl IS NOT NULL THEN format('REVOKE ALL ON %s FROM %s', name, relowner::regrole) END,
        \(comment(on: "kind || ' ' || name", "obj_description(c.oid, 'pg_class')"))]
      || ARRAY(\(grants("relacl")))
      || ARRAY(
        SELECT unnest(ARRAY(\(grants("attacl", columns: "format(' (%I)', attname)"))) || ARRAY[
          \(comment(on: "format('COLUMN %s.%I', name, attname)", "col_description(c.oid, attnum)")),
          alteration || 'SET DEFAULT ' || pg_get_expr(adbin, adrelid),
          alteration || 'SET STATISTICS ' || nullif(attstattarget, -1),
          alteration || 'SET (' || (SELECT string_agg(option, ', ') FROM unnest(attoptions) AS option
            WHERE split_part(option, '=', 1) IN (\(columnOptions))) || ')',
          alteration || 'SET STORAGE ' || CASE WHEN relkind = 'm' THEN \(Attribute.storage("nullif(attstorage, typstorage)")) END,
          alteration || 'SET COMPRESSION ' || \(Attribute.compression(of: "a"))])
        FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid
        LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum,
        format('ALTER %s %s ALTER COLUMN %I ', kind, name, attname) AS alteration
        WHERE attrelid = c.oid AND attnum > 0)
      || ARRAY(SELECT unnest(\(indexCreation) || \(indexSettings)) FROM \(indexes) WHERE indrelid = c.oid)
      || CASE WHEN relkind = 'm' AND relispopulated THEN 'REFRESH MATERIALIZED VIEW ' || name END AS trimmings
    FROM pg_class c, LATERAL (
      SELECT c.oid::regclass::text AS name, CASE relkind WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'VIEW' END AS kind
    ) AS words
    WHERE c.oid = $1::text::oid
    """
}
