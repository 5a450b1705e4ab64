import FieldCrypto
import StoreAPI

extension SQLiteStore: SearchStore {
  private static let sampledStretches = 10
  private static let rowsPerStretch = 500

  /// Any column can hold anything. A virtual table's rows lie in its shadow tables.
  package func storedTables(sparingViewsOf _: [TableName]) throws -> [StoredTable] {
    let ours = StateTable.allCases.map(\.sqliteName)
    let names = try connection.rows(
      "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'shadow') AND name NOT GLOB 'sqlite_*' ORDER BY 1"
    ) { $0.text(0) }
    return try names.filter { !ours.contains($0) }.map { name in
      // A generated column that is not stored only repeats others, and may need the application's functions.
      let columns = try connection.rows("SELECT name, hidden FROM pragma_table_xinfo(?)", name) {
        StoredTable.Column(name: $0.text(0), kind: $0.integer(1) == 2 ? .other : .text)
      }
      return StoredTable(name: TableName(name: name), columns: columns)
    }
  }

  package func search(_ search: Search, visit: (Int, Value) throws -> Bool) throws {
    let isUTF16 = try connection.isUTF16()
    let tests = search.columns.map { $0.test(isUTF16: isUTF16) }
    let cells = zip(search.columns, tests).map { "CASE WHEN \($1) THEN \(SQLText.quote($0.name)) END" }
    let select = "SELECT \(cells.joined(separator: ", ")) FROM \(search.table.sql) NOT INDEXED"
    let endings = try search.isSample ? stretches(of: search.table) : ["WHERE \(tests.joined(separator: " OR "))"]
    for ending in endings {
      let statement = try Statement("\(select) \(ending)", on: connection, isUTF16: isUTF16)
      let isWanted = try statement.running {
        while try statement.step() {
          for position in cells.indices {
            guard var value = try statement.value(position) else { continue }
            if search.isSample { value.bytes = value.bytes.prefix(Search.longestSampledValue) }
            guard try visit(position, value) else { return false }
          }
        }
        return true
      }
      guard isWanted else { return }
    }
  }

  /// An index in which a search finds every row is whole and in order.
  package func countRowsOutOfReach(in table: TableCatalog, by key: WalkKey) throws -> Int {
    let isRowid = !table.indexes.contains { $0.isUnique && $0.terms.map(\.column) == key.names }
    if isRowid { return 0 }
    let matches = key.columns.map { "found.\(SQLText.quote($0.name)) = stored.\(SQLText.quote($0.name))\($0.collate)" }
    let isSameRow = table.keys.filter(\.isImplicit).flatMap(\.names).map { "+found.\($0) = stored.\($0)" }
    return try connection.integer(
      """
      SELECT count(*) FROM \(table.name.sql) AS stored NOT INDEXED WHERE NOT EXISTS (
        SELECT 1 FROM \(table.name.sql) AS found WHERE \((matches + isSameRow).joined(separator: " AND ")))
      """)
  }

  /// The ends of queries that each read a stretch of rows. The last has the newest.
  private func stretches(of table: TableName) throws -> [String] {
    let budget = Self.sampledStretches * Self.rowsPerStretch
    let isLarge = try connection.integer("SELECT 1 FROM \(table.sql) NOT INDEXED LIMIT 1 OFFSET \(budget)") == 1
    guard isLarge, let rowid = try SQLiteTable(table, on: connection).rowidName else { return ["LIMIT \(budget)"] }
    let ends = try ["min", "max"].map { Int128(try connection.integer("SELECT \($0)(\(rowid)) FROM \(table.sql)")) }
    let bounds = (0...Self.sampledStretches).map {
      ends[0] + (ends[1] - ends[0]) * Int128($0) / Int128(Self.sampledStretches)
    }
    return zip(bounds, bounds.dropFirst()).map {
      "WHERE \(rowid) > \($0) AND \(rowid) <= \($1) ORDER BY \(rowid) DESC LIMIT \(Self.rowsPerStretch)"
    }
  }
}

extension Search.Column {
  fileprivate func test(isUTF16: Bool) -> String {
    let column = SQLText.quote(name)
    guard let sieve else { return "\(column) IS NOT NULL" }
    let starts = sieve.startingWith.map(SQLText.literal).joined(separator: ", ")
    // In a UTF-16 database, a blob that is read as text is not the text that it holds.
    let tests =
      sieve.holding.map { "instr(\(column), \(SQLText.literal($0)))" }
      + sieve.startingWith.prefix(1).map { "CAST(substr(\(column), 1, \($0.count)) AS text) IN (\(starts))" }
      + (sieve.passesBlobs || isUTF16 ? ["typeof(\(column)) = 'blob'"] : [])
    let passes =
      "(length(CAST(\(column) AS blob)) >= \(sieve.shortest) AND (\((tests + ["0"]).joined(separator: " OR "))))"
    return condition.map { "(\(passes) AND \(SQLText.enclose($0)))" } ?? passes
  }
}
