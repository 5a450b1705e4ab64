import StoreAPI

/// The default of a column, in a table or in one of its partitions, each of which has its own.
struct ColumnDefault: Decodable {
  var table: String
  var isOnRoot: Bool
  var column: String
  var expression: String?
  /// What its domain supplies where it has none, and will no longer once it is text.
  var domainExpression: String?

  static func all(of table: TableName, _ server: Server) throws -> [ColumnDefault] {
    let query = """
      \(Relation.tree)
      SELECT attrelid::regclass::text AS table, attrelid = $1::text::regclass AS is_on_root, attname AS column,
        pg_get_expr(adbin, adrelid) AS expression, pg_get_expr(typdefaultbin, 0) AS domain_expression
      FROM tree JOIN pg_attribute ON attrelid = tree.oid JOIN pg_type t ON t.oid = atttypid
      LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
      WHERE attnum > 0 AND NOT attisdropped ORDER BY 1, attnum
      """
    return try server.fetch(ColumnDefault.self, Statement(query, table.sql))
  }

  /// By which its earlier text is recorded.
  var name: String { "default of \(isOnRoot ? "" : table + ".")\(column)" }

  func altering(_ action: String) -> String {
    "ALTER TABLE ONLY \(table) ALTER COLUMN \(SQLText.quote(column)) \(action)"
  }
}
