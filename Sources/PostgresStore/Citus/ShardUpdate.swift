import StoreAPI
import Wording

/// What locks, reads again and writes some rows of one shard.
struct ShardUpdate {
  /// The last one's result is for `isCurrent`.
  let locking: [Statement]
  let statements: [Statement]
  /// The arrays that go by way of the staging table.
  let staged: [[UInt8]]
  private let expected: Set<[[UInt8]?]>
  private let width: Int

  /// `page` is what `batch` was read from, and has each row's distribution value after its cells.
  init(_ rows: [Int], of batch: RowBatch, page: QueryResult, queries: RowQueries, in shards: Shards, staging: Staging?)
  {
    let width = batch.width
    self.width = width
    expected = Set(rows.map { page.cells(of: $0, upTo: width) })
    let table = shards.table.sql
    // Only constants let Citus see that one shard has all the rows.
    let values = rows.compactMap { shards.column == nil ? nil : page.text($0, width) }.uniqued().map(SQLText.literal)
      .joined(separator: ", ")
    func inShard(_ name: String) -> [String] {
      shards.column.map { ["\(name).\(SQLText.quote($0)) IN (\(values))"] } ?? []
    }

    var sought = EditArrays(rows, of: batch, queries: queries, isStaged: false)
    let keys = sought.keys().map(\.value).joined(separator: ", ")
    let tests =
      inShard(SQLText.quote(shards.table.name)) + ["(\(queries.order)) IN (SELECT \(keys) FROM \(sought.source))"]
    var reading = sought.statement
    reading.sql =
      "SELECT \(queries.cells.prefix(width).joined(separator: ", ")) FROM \(table) WHERE \(tests.joined(separator: " AND "))"
    // Citus locks no single row of a shard that has copies. Writers take turns at those in any case.
    if !shards.isReplicated { reading.sql += " FOR NO KEY UPDATE" }
    locking = (shards.isReplicated ? [Statement("LOCK TABLE \(table) IN SHARE ROW EXCLUSIVE MODE")] : []) + [reading]

    // The casts are made apart from the UPDATE, in which Citus allows only immutable functions.
    var edits = EditArrays(rows, of: batch, queries: queries, isStaged: staging != nil)
    var cast: [String] = []
    func casting(_ expression: String) -> String {
      cast.append("\(expression) AS c\(cast.count)")
      return "e.c\(cast.count - 1)"
    }
    let matches = inShard("t") + edits.keys().map { "\($0) = \(casting($1))" }
    let assignments = edits.assignments().map {
      EditArrays.Assignment(column: $0.column, value: casting($0.value), isEdited: $0.isEdited.map(casting)).sql
    }
    let source =
      "edits AS MATERIALIZED (\(staging.map { "WITH \($0.reading) " } ?? "")SELECT \(cast.joined(separator: ", ")) FROM \(edits.source))"
    var update = edits.statement
    update.sql =
      "UPDATE \(table) AS t SET \(assignments.joined(separator: ", ")) FROM edits AS e WHERE \(matches.joined(separator: " AND "))"
    staged = edits.staged
    if let staging {
      statements = QuietUpdate.statements(running: update.sql + " RETURNING 1", after: source, from: staging)
    } else {
      update.sql = "WITH \(source) \(update.sql)"
      statements = [update]
    }
  }

  /// A row that is gone counts as changed, since another may take its key before the write.
  func isCurrent(_ locked: QueryResult) -> Bool {
    Set((0..<locked.count).map { locked.cells(of: $0, upTo: width) }) == expected
  }
}

extension QueryResult {
  fileprivate func cells(of row: Int, upTo width: Int) -> [[UInt8]?] {
    (0..<width).map { withBytes(row, $0) { Array($0) } }
  }
}
