import StoreAPI
import Wording

/// VACUUM renumbers the rows of a table that has neither an integer key nor an index. An empty index keeps it from
/// doing so. SQLite does not promise that, so the rowids are checked afterwards.
struct RowidAnchors {
  private static let prefix = "migrator_scrub_"

  let connection: Connection

  /// Returns the anchored tables whose rowids a renumbering would change.
  func install() throws -> [SQLiteTable] {
    try remove()
    let names = try connection.rows(
      """
      SELECT name FROM pragma_table_list AS t
      WHERE schema = 'main' AND type IN ('table', 'shadow') AND NOT wr AND name NOT GLOB 'sqlite_*'
        AND NOT EXISTS (SELECT 1 FROM pragma_index_list(t.name))
        AND NOT EXISTS (SELECT 1 FROM pragma_table_info(t.name) WHERE pk)
      """
    ) { TableName(name: $0.text(0)) }
    let tables = try names.map { try SQLiteTable($0, on: connection) }
    for (number, table) in tables.enumerated() {
      guard let column = table.columns.first(where: { !$0.isGenerated }) else { continue }
      try connection.execute(
        "CREATE INDEX \(Self.prefix)\(number) ON \(table.name.sql) (\(SQLText.quote(column.name)) COLLATE BINARY) WHERE 0"
      )
    }
    return try tables.filter(hasGaps)
  }

  func renumbered(among sparse: [SQLiteTable]) throws -> [Finding] {
    try sparse.filter { try !hasGaps($0) }.map {
      Finding(
        .scrubIncomplete, $0.name, nil, "had gaps between its rowids before the scrub, and has none now",
        remedy: "rebuild whatever refers to its rows by rowid; an INTEGER PRIMARY KEY keeps them for good")
    }
  }

  func installed() throws -> [String] {
    try connection.rows("SELECT name FROM sqlite_schema WHERE type = 'index' AND name GLOB ?", Self.prefix + "[0-9]*") {
      $0.text(0)
    }
  }

  func remove() throws {
    for name in try installed() { try connection.execute("DROP INDEX \(SQLText.quote(name))") }
  }

  private func hasGaps(_ table: SQLiteTable) throws -> Bool {
    guard let rowid = table.rowidName else { return false }
    return try connection.integer("SELECT min(\(rowid)) <> 1 OR max(\(rowid)) <> count(*) FROM \(table.name.sql)") == 1
  }
}
