/// What is left to encrypt in a table.
package struct TableMeasure: Sendable {
  /// Of the values that are still to be encrypted.
  package struct Column: Sendable {
    package var values: Int
    package var bytes: Int
    package var longest: Int
  }

  package var rows: Int
  package var rowsLeft: Int
  package var columns: [String: Column]

  /// Reads the one row of a query made by `query`.
  package init(_ numbers: [Int], of columns: [MeasuredColumn]) {
    rows = numbers[0]
    rowsLeft = numbers[1]
    let sizes = columns.indices.map { 2 + 3 * $0 }.map {
      Column(values: numbers[$0], bytes: numbers[$0 + 1], longest: numbers[$0 + 2])
    }
    self.columns = Dictionary(zip(columns.map(\.name), sizes)) { first, _ in first }
  }

  /// Standard SQL around two expressions of the dialect: a column's size in bytes, and whether it starts with a text.
  /// `fence` ends the inner query, so that each size is computed once.
  package static func query(
    _ columns: [MeasuredColumn], in table: TableName, size: (String) -> String, startsWith: (String, String) -> String,
    fence: String
  ) -> String {
    let sizes = columns.enumerated().map { number, column in
      let isLeft =
        column.twin.map { "coalesce(\(size($0)), 0) = 0" } ?? column.prefix.map {
          "NOT (\(startsWith(column.name, $0)))"
        } ?? "1 = 1"
      let tests = column.isField ? [isLeft] + (column.condition.map { [SQLText.enclose($0)] } ?? []) : ["1 = 1"]
      return "CASE WHEN \(tests.joined(separator: " AND ")) THEN \(size(column.name)) END AS s\(number)"
    }
    let anyLeft = columns.indices.filter { columns[$0].isField }.map { "WHEN s\($0) IS NOT NULL THEN 1" }
    let totals = columns.indices.map { "count(s\($0)), coalesce(sum(s\($0)), 0), coalesce(max(s\($0)), 0)" }
    return """
      SELECT count(*), count(CASE WHEN 1 = 0 THEN 1 \(anyLeft.joined(separator: " ")) END), \(totals.joined(separator: ", "))
      FROM (SELECT \(sizes.joined(separator: ", ")) FROM \(table.sql) \(fence)) AS sizes
      """
  }
}
