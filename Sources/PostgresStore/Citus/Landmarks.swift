import StoreAPI

/// Keys that lie a page apart. Asked for a page with no end, each shard would send a whole page of its own.
struct Landmarks {
  private let end: RowKey?
  private var ahead: ArraySlice<RowKey>

  init(in page: Page, _ queries: RowQueries, on server: Server) throws {
    end = page.range.through
    let names = queries.selection.key.columns.indices.map { "k\($0)" }.joined(separator: ", ")
    var query = queries.query(
      "\(queries.order), row_number() OVER (ORDER BY \(queries.order))", in: page.range, order: nil)
    query.sql =
      "SELECT \(names) FROM (\(query.sql)) AS keys (\(names), n) WHERE n % \(max(page.limit, 100)) = 0 ORDER BY n"
    let result = try server.run([query])
    ahead = ArraySlice((0..<result.count).map { queries.key(ofRow: $0, in: result) })
  }

  func covers(_ range: KeyRange) -> Bool { range.through == end }

  /// The first rows of a page. Only the server can compare keys, so a landmark is behind us once nothing comes before it.
  mutating func read(_ page: Page, using fetch: (Page) throws -> QueryResult) rethrows -> QueryResult {
    while let next = ahead.first {
      var narrowed = page
      narrowed.range.through = next
      if next != page.range.after, case let result = try fetch(narrowed), result.count > 0 { return result }
      ahead.removeFirst()
    }
    return try fetch(page)
  }
}
