/// The SQL of a dump, in one dialect.
struct DumpQueries {
  var settings = ""
  /// Gives a row for each object.
  var schema: String
  /// Gives a SELECT for each table.
  var selects: String

  static func sqlite(withState: Bool) -> DumpQueries {
    let hidden = withState ? "sqlite_stat*" : "migrator_*"
    let isShown = { (name: String) in
      "\(name) NOT GLOB '\(hidden)' AND \(name) NOT GLOB 'sqlite_stat*' AND \(name) <> 'sqlite_schema'"
    }
    return DumpQueries(
      schema: """
        SELECT type || ' ' || name || ' ' || coalesce(sql, '') FROM sqlite_schema WHERE \(isShown("tbl_name"))
        UNION ALL SELECT printf('header %s %s %s %s %s %s', user_version, application_id, journal_mode, encoding,
          page_size, auto_vacuum)
        FROM pragma_user_version, pragma_application_id, pragma_journal_mode, pragma_encoding, pragma_page_size,
          pragma_auto_vacuum
        """,
      selects: """
        SELECT printf('SELECT %Q AS "table", %s * FROM "%w"', name, iif(wr, '', '_rowid_ AS "row",'), name)
        FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'shadow') AND \(isShown("name"))
        """)
  }

  static func postgres(withState: Bool) -> DumpQueries {
    let shown = """
      WITH space AS (
        SELECT oid, nspname FROM pg_namespace
        WHERE nspname !~ '^(pg_.*|information_schema\(withState ? "" : "|migrator"))$'),
      relation AS (
        SELECT c.*, c.oid::regclass AS name FROM pg_class c WHERE relnamespace IN (SELECT oid FROM space))
      """
    return DumpQueries(
      settings: """
        SET client_encoding = UTF8; SET DateStyle = ISO; SET TimeZone = UTC; SET IntervalStyle = postgres;
        SET extra_float_digits = 3; SET bytea_output = hex; SET search_path = ''; SET jit = off
        """,
      schema: """
        \(shown)
        SELECT 'schema ' || nspname FROM space
        UNION ALL SELECT concat_ws(' ', 'relation', name, relkind, relowner::regrole, relacl, reloptions, relrowsecurity,
          relforcerowsecurity, relreplident, relispopulated, reltablespace, obj_description(oid, 'pg_class'),
          (SELECT reloptions FROM pg_class WHERE oid = relation.reltoastrelid)) FROM relation
        UNION ALL SELECT concat_ws(' ', 'column', name, row_number() OVER (PARTITION BY attrelid ORDER BY attnum),
          attname, format_type(atttypid, atttypmod), attnotnull, attcollation::regcollation, attstorage, attcompression,
          attstattarget, ARRAY(SELECT option FROM unnest(attoptions) AS option WHERE option LIKE 'n_distinct%'),
          attacl, pg_get_expr(adbin, adrelid), col_description(attrelid, attnum))
        FROM relation JOIN pg_attribute ON attrelid = relation.oid AND attnum > 0 AND NOT attisdropped
        LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum) WHERE relkind NOT IN ('i', 'I')
        UNION ALL SELECT concat_ws(' ', pg_get_indexdef(indexrelid), indisvalid, indisclustered, indisreplident,
          ARRAY(SELECT attstattarget FROM pg_attribute WHERE attrelid = indexrelid ORDER BY attnum))
        FROM relation JOIN pg_index ON indrelid = relation.oid
        UNION ALL SELECT concat_ws(' ', 'constraint', name, conname, pg_get_constraintdef(c.oid),
          obj_description(c.oid, 'pg_constraint'))
        FROM relation JOIN pg_constraint c ON conrelid = relation.oid
        UNION ALL SELECT concat_ws(' ', pg_get_statisticsobjdef(s.oid), stxowner::regrole, stxstattarget,
          obj_description(s.oid, 'pg_statistic_ext'))
        FROM relation JOIN pg_statistic_ext s ON stxrelid = relation.oid
        UNION ALL SELECT concat_ws(' ', pg_get_triggerdef(t.oid), tgenabled, obj_description(t.oid, 'pg_trigger'))
        FROM relation JOIN pg_trigger t ON tgrelid = relation.oid AND NOT tgisinternal
        UNION ALL SELECT concat_ws(' ', pg_get_ruledef(r.oid), ev_enabled)
        FROM relation JOIN pg_rewrite r ON ev_class = relation.oid
        UNION ALL SELECT concat_ws(' ', 'policy', name, polname, polcmd, polpermissive, polroles,
          pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck, polrelid))
        FROM relation JOIN pg_policy ON polrelid = relation.oid
        UNION ALL SELECT 'function ' || oid::regprocedure FROM pg_proc WHERE pronamespace IN (SELECT oid FROM space)
        """,
      selects: """
        \(shown)
        SELECT format('SELECT %L AS "table", * FROM ONLY %s', name, name) FROM relation WHERE relkind = 'r'
        """)
  }
}
