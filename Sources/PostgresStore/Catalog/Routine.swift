import StoreAPI

/// A function or procedure that names a table, takes or returns its rows, or is called by its triggers.
///
/// Postgres reads such a body when it runs, so nothing in the catalog keeps a change of the table from breaking it.
struct Routine: Decodable {
  /// As the catalog describes it: "function public.audit()".
  var description: String
  var isProcedural: Bool
  /// Empty for a body in standard SQL, whose `*` was expanded when it was created.
  var source: String
  /// The table's triggers that call it, and their transition tables.
  var triggers: [String]?
  var transitionTables: [String]?
  /// Its inputs whose type is the table's row, by name and by number.
  var rowParameters: [String]?
  /// Whether it is declared to return the table's row, whatever columns that has.
  var returnsRow: Bool
  /// Otherwise, the types of the columns that it returns, with no size. Nil if each caller declares them.
  var resultTypes: [String]?

  static func all(around table: TableName, _ server: Server) throws -> [Routine] {
    let query = """
      \(Relation.tree), callers AS (SELECT g.* FROM tree JOIN pg_trigger g ON tgrelid = tree.oid WHERE tgenabled <> 'D')
      SELECT pg_describe_object(p.tableoid, p.oid, 0) AS description, lanname = 'plpgsql' AS is_procedural,
        prosrc AS source, prorettype = t.reltype AS returns_row,
        (SELECT array_agg(name) FROM unnest(proargtypes::oid[]) WITH ORDINALITY AS argument (type, place),
           unnest(ARRAY[proargnames[place], '$' || place]) AS name
         WHERE type = t.reltype AND name IS NOT NULL) AS row_parameters,
        (SELECT array_agg(DISTINCT tgname) FROM callers WHERE tgfoid = p.oid) AS triggers,
        (SELECT array_agg(name) FROM callers, unnest(ARRAY[tgoldtable, tgnewtable]) AS name
         WHERE tgfoid = p.oid AND name IS NOT NULL) AS transition_tables,
        (SELECT array_agg(format_type(type, -1)) FROM (
           SELECT type FROM unnest(proallargtypes, proargmodes) AS argument (type, mode) WHERE mode IN ('o', 'b', 't')
           UNION SELECT atttypid FROM pg_attribute WHERE attrelid = r.typrelid AND attnum > 0 AND NOT attisdropped
           UNION SELECT r.oid WHERE r.typtype NOT IN ('p', 'c')) AS results
         WHERE prorettype <> t.reltype) AS result_types
      FROM pg_class t, pg_proc p JOIN pg_language l ON l.oid = prolang JOIN pg_type r ON r.oid = prorettype
      WHERE t.oid = $1::text::regclass AND lanname IN ('plpgsql', 'sql')
        AND pronamespace NOT IN ('pg_catalog'::regnamespace, 'information_schema'::regnamespace)
        AND (strpos(lower(prosrc), lower(t.relname::text COLLATE "default")) > 0 OR prorettype = t.reltype
          OR t.reltype = ANY (proargtypes) OR p.oid IN (SELECT tgfoid FROM callers))
      ORDER BY 1
      """
    return try server.fetch(Routine.self, Statement(query, table.sql))
  }

  /// With the words of its strings, which EXECUTE may run.
  private var tokens: [SQLText.Token] {
    SQLText.tokens(of: source).flatMap { $0.kind == .string ? SQLText.tokens(of: $0.text) : [$0] }
  }

  var statements: [StatementText] { StatementText.all(in: tokens) }

  /// The statements whose rows must match the declared result, column for column.
  var results: [StatementText] {
    isProcedural ? statements.filter { $0.spells("return", "query") } : Array(statements.suffix(1))
  }

  /// Every name in it, as the catalog would spell it.
  var names: Set<String> { Set(tokens.filter(\.isName).map { $0.kind == .word ? SQLText.folded($0.text) : $0.text }) }
}
