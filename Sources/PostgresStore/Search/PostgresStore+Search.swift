import FieldCrypto
import StoreAPI
import Wording

extension PostgresStore: SearchStore {
  private static let sampledBytes = 2 << 20
  private static let mostRowsPerFetch = 1000

  package func storedTables(sparingViewsOf sources: [TableName]) throws -> [StoredTable] {
    func name(_ relation: String) -> String {
      "json_build_object('schema', (SELECT nspname FROM pg_namespace WHERE oid = \(relation).relnamespace), 'name', \(relation).relname)"
    }
    let query = """
      SELECT \(name("c")) AS name, \(name("root")) AS root,
        has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT') AND NOT row_security_active(c.oid)
          AS is_readable, c.relkind = 'm' AS is_view,
        (SELECT coalesce(json_agg(json_build_object('name', attname, 'kind', CASE
            WHEN typoutput = 'byteaout'::regproc THEN 'bytes'
            WHEN typoutput IN ('int8out'::regproc, 'numeric_out'::regproc) THEN 'number'
            WHEN typcategory IN ('B', 'D', 'E', 'G', 'N', 'R', 'T', 'V') THEN 'other' ELSE 'text' END) ORDER BY attnum), '[]')
          FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
          WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) AS columns
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      JOIN pg_class root ON root.oid = coalesce(pg_partition_root(c.oid), c.oid)
      WHERE c.relkind IN ('r', 'm') AND c.relispopulated AND nspname !~ '^pg_' AND nspname NOT IN (\(Self.otherSchemas))
      ORDER BY nspname, c.relname
      """
    let stored = try server.fetch(StoredTable.self, Statement(query))
    guard stored.contains(where: \.isView) else { return stored }
    let present = sources.filter { source in stored.contains { $0.root == source || $0.name == source } }
    let spared = try present.uniqued().flatMap(StoredCopies(server: server).views).map(\.name)
    return try stored.filter {
      try !$0.isView || !spared.contains(Heap.parts(of: $0.name.sql, on: server).first?.name ?? "")
    }
  }

  package func search(_ search: Search, visit: (Int, Value) throws -> Bool) throws {
    let server = try server
    // A materialized view cannot be locked.
    try withConsistentRead(of: search.isOfView ? [] : [search.table]) {
      try server.run("DECLARE migrator_search NO SCROLL CURSOR FOR \(query(for: search))", under: .sequential)
      var count = 1
      while let bytes = try fetch(count, of: search, visit: visit) {
        // Rows are asked for by number, so their size so far has to keep a fetch small.
        count = min(4 * count, Self.mostRowsPerFetch, max(1, count * Page.byteLimit / max(bytes, 1)))
      }
      try server.run("CLOSE migrator_search")
    }
  }

  /// A sample of all of a table is a scan that no index can serve, whatever the planner is told for the walk beside it.
  package func countRowsOutOfReach(in table: TableCatalog, by key: WalkKey) throws -> Int {
    let names = key.names.map(SQLText.quote)
    let order = zip(names, key.columns).map { $0 + $1.collate }.joined(separator: ", ")
    let previous = names.map { "lag(\($0)) OVER walk" }.joined(separator: ", ")
    func query(_ table: String) -> String {
      """
      SELECT abs((SELECT count(*) FROM \(table) TABLESAMPLE SYSTEM (100)) - count(*)) FROM (
        SELECT num_nulls(\(names.joined(separator: ", "))) = 0 AND coalesce((\(order)) > (\(previous)), true) AS is_in_order
        FROM \(table) WINDOW walk AS (ORDER BY \(order))) AS walked
      WHERE is_in_order
      """
    }
    guard let shards = try Shards(of: table.name, on: server) else {
      return try server.run(query(table.name.sql), under: .paging).integer()
    }
    return try shards.countRowsOutOfReach(query)
  }

  /// Returns how many bytes came, or nil once the search is over.
  private func fetch(_ count: Int, of search: Search, visit: (Int, Value) throws -> Bool) throws -> Int? {
    let result = try server.run("FETCH \(count) FROM migrator_search", under: .sequential)
    var total = 0
    for row in 0..<result.count {
      for (position, column) in search.columns.enumerated() {
        var bytes: [UInt8] = []
        let shape: ValueShape = column.isBytes ? .blob : .text
        guard let type = result.withBytes(row, position, { shape.decode($0, into: &bytes) }) else { continue }
        total += bytes.count
        guard try visit(position, Value(type, bytes[...])) else { return nil }
      }
    }
    return result.count < count ? nil : total
  }

  private func query(for search: Search) throws -> String {
    let tests = search.columns.map(\.test)
    let cells = zip(search.columns, tests).map { column, test in
      let value = search.isSample ? "substr(\(column.value), 1, \(Search.longestSampledValue))" : column.value
      return "CASE WHEN \(test) THEN \(value) END"
    }
    let source = (search.includesPartitions ? "" : "ONLY ") + search.table.sql
    return try
      "SELECT \(cells.joined(separator: ", ")) FROM \(source) \(search.isSample ? sampling(of: search.table) : "") "
      + "WHERE \(tests.joined(separator: " OR "))"
  }

  private func sampling(of table: TableName) throws -> String {
    let bytes =
      try Shards(of: table, on: server)?.total(of: "pg_relation_size(oid)")
      ?? server.run([Statement("SELECT pg_relation_size($1::text::regclass)", table.sql)]).integer()
    if bytes <= Self.sampledBytes { return "" }
    return "TABLESAMPLE SYSTEM (\(100 * Double(Self.sampledBytes) / Double(bytes))) REPEATABLE (0)"
  }
}

extension Search.Column {
  /// Under a collation in which text can be searched.
  fileprivate var value: String { isBytes ? SQLText.quote(name) : "(\(SQLText.quote(name))::text COLLATE \"C\")" }

  fileprivate var test: String {
    var passes = "\(value) IS NOT NULL"
    if let sieve {
      passes =
        "(octet_length(\(value)) >= \(sieve.shortest) AND (\((tests(of: sieve) + ["false"]).joined(separator: " OR "))))"
    }
    return condition.map { "(\(passes) AND \(SQLText.enclose($0)))" } ?? passes
  }

  private func tests(of sieve: Search.Sieve) -> [String] {
    if isBytes && sieve.passesBlobs { return ["\(value) IS NOT NULL"] }
    let starts = sieve.startingWith.map(SQLText.literal).joined(separator: ", ")
    return sieve.holding.map { "position(\(SQLText.literal($0)) IN \(value)) > 0" }
      + sieve.startingWith.prefix(1).map { "substr(\(value), 1, \($0.count)) IN (\(starts))" }
  }
}
