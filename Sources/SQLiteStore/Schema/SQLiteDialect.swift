import StoreAPI

/// SQLite's ALTER TABLE can neither add a key nor drop a constraint.
struct SQLiteDialect: TableDialect {
  let table: TableName

  var bracketsQuote: Bool { true }

  var keyRemedy: String { "re-create \(table) with an INTEGER PRIMARY KEY" }

  func uniquenessRemedy(for columns: [String]) -> String {
    "CREATE UNIQUE INDEX \(SQLText.quote(table.name + "_key")) ON \(table.sql) "
      + "(\(columns.map(SQLText.quote).joined(separator: ", ")))"
  }

  func nullabilityRemedy(for column: String) -> String { "re-create \(table) without NOT NULL on \(column)" }

  func pads(_ type: ColumnType) -> Bool { false }

  func isBinaryDocument(_ column: String) -> String? {
    let name = SQLText.quote(column)
    // The low half of JSONB's first byte is the type: 11 for an array, 12 for an object. `[` and `{` end in 11 too.
    return
      "(typeof(\(name)) = 'blob' AND substr(hex(substr(\(name), 1, 1)), 2) IN ('B', 'C') AND NOT json_valid(CAST(\(name) AS text)))"
  }

  func hasOneMeaning(_ type: ColumnType) -> Bool { false }
}
