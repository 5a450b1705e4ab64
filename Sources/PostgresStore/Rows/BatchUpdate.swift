import StoreAPI

/// What writes a batch's edits and, only if every row was still as it was read, its checkpoint.
///
/// A row that has changed has another `xmin` and is left alone, so no write of the application's is lost.
struct BatchUpdate {
  /// The last one's result has a row only if every edited row was written.
  let statements: [Statement]
  /// The arrays that go by way of the staging table.
  let staged: [[UInt8]]

  /// `page` is what `batch` was read from.
  init(_ batch: RowBatch, page: QueryResult, queries: RowQueries, checkpoint: StateRecord?, staging: Staging?) {
    var edits = EditArrays(batch.editedRows, of: batch, queries: queries, isStaged: staging != nil)
    var matches = edits.keys().map { "\($0) = \($1)" }
    func echo(_ cell: Int) -> String {
      edits.add { row, text in page.withBytes(row, cell) { text.append(contentsOf: $0) } }
    }
    // The row's address saves a search of the index. The key is still compared, since a rewrite moves rows.
    if queries.isOneHeap { matches = matches.map { "(\($0)) IS TRUE" } + ["t.ctid = \(echo(batch.width + 1))::tid"] }
    matches.append("t.xmin = \(echo(batch.width))::xid")
    let assignments = edits.assignments().map(\.sql)
    let update = """
      UPDATE \(queries.selection.table.name.sql) AS t SET \(assignments.joined(separator: ", "))
      FROM \(edits.source) WHERE \(matches.joined(separator: " AND ")) RETURNING 1
      """
    var statement = edits.statement
    statement.isRepeated = true
    let written = staging != nil ? QuietUpdate.written : "(SELECT count(*) FROM written)"
    let isWhole = "\(written) = \(statement.bind(String(batch.editedRows.count)))::int8"
    let ending = checkpoint.map { statement.storing($0, if: isWhole) + " RETURNING 1" } ?? "SELECT WHERE \(isWhole)"
    statement.sql = staging != nil ? ending : "WITH written AS (\(update)) \(ending)"
    statements =
      (staging.map { QuietUpdate.statements(running: update, after: $0.reading, from: $0) } ?? []) + [statement]
    staged = edits.staged
  }
}
