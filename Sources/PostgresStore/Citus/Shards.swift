import StoreAPI
import Wording

/// Where the rows of a table are that Citus keeps.
struct Shards {
  private struct Layout: Decodable {
    var method: String
    var column: String?
    /// The least hash of each shard, in order.
    var starts: [Int]?
    var isReplicated: Bool
  }

  /// One copy of one shard, or one worker, and what it has said.
  struct Answer: Decodable {
    var place: String
    var shard: Int?
    var success: Bool
    var result: String
  }

  let table: TableName
  let server: Server
  private let layout: Layout

  /// Nil for an ordinary table.
  init?(of table: TableName, on server: Server) throws {
    guard server.hasWorkers else { return nil }
    let query = """
      SELECT partmethod AS method, CASE WHEN partkey IS NOT NULL THEN column_to_column_name(logicalrelid, partkey) END AS column,
        (SELECT array_agg(shardminvalue::int ORDER BY shardminvalue::int) FROM pg_dist_shard s
          WHERE s.logicalrelid = p.logicalrelid AND partmethod = 'h') AS starts,
        repmodel = 't' OR EXISTS (SELECT FROM pg_dist_shard s JOIN pg_dist_placement USING (shardid)
          WHERE s.logicalrelid = p.logicalrelid GROUP BY shardid HAVING count(*) > 1) AS is_replicated
      FROM pg_dist_partition p WHERE logicalrelid = to_regclass($1::text)
      """
    guard let layout = try server.fetch(Layout.self, Statement(query, table.sql)).first else { return nil }
    self.table = table
    self.server = server
    self.layout = layout
  }

  /// The distribution column. Nil where one shard has every row.
  var column: String? { layout.column }
  var count: Int { layout.starts?.count ?? 1 }
  var isReplicated: Bool { layout.isReplicated }
  /// The workers are asked over connections of their own, which would wait for a lock of ours.
  var isLocked: Bool { server.isSandbox || server.lockClock.isRunning }

  func shard(ofHash hash: Int) -> Int { layout.starts?.lastIndex { $0 <= hash } ?? 0 }

  /// Runs a command on each copy of each shard. `build` is given the shard's name.
  func ask(_ build: (_ shard: String) -> String) throws -> [Answer] {
    let marker = "\u{1}"
    let command = build(marker).replacing("%", with: "%%").replacing(marker, with: "%1$s")
    let query = """
      SELECT format('%s:%s/%s', nodename, nodeport, shardid) AS place, shardid AS shard, success, result
      FROM run_command_on_placements($1::text::regclass, $2::text)
      """
    return try server.fetch(Answer.self, Statement(query, table.sql, command))
  }

  func askWorkers(_ command: String) throws -> [Answer] {
    let query =
      "SELECT format('%s:%s', nodename, nodeport) AS place, success, result FROM run_command_on_workers($1::text)"
    return try server.fetch(Answer.self, Statement(query, command))
  }

  /// Itself, or its partitions.
  func leaves() throws -> [Shards] {
    let query = """
      \(Relation.tree) SELECT nspname AS schema, relname AS name
      FROM tree JOIN pg_class USING (oid) JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind = 'r'
      """
    return try server.fetch(TableName.self, Statement(query, table.sql)).compactMap { try Shards(of: $0, on: server) }
  }

  /// The sum, over the shards, of an expression of their rows in `pg_class`. 0 while they are locked.
  func total(of size: String) throws -> Int {
    if isLocked { return 0 }
    let answers = try leaves().flatMap {
      try $0.ask { "SELECT \(size) FROM pg_class WHERE oid = $name$\($0)$name$::regclass" }
    }
    return Dictionary(try answers.requiringSuccess().map { ($0.shard, Int($0.result) ?? 0) }, uniquingKeysWith: max)
      .values.reduce(0, +)
  }

  /// The coordinator's own table is empty, and a row's place in a shard is no key to it.
  func amend(_ catalog: inout TableCatalog) throws {
    catalog.bytes = try total(of: "pg_total_relation_size(oid)")
    catalog.keys.removeAll(where: \.isMoving)
    catalog.mayPageByFields = false
    if !["h", "n"].contains(layout.method) {
      catalog.hazards.append(
        .blocker(
          .unsupportedTable, nil, .always, "is distributed by append or by range", remedy: "distribute it by hash"))
    }
    guard let column else { return }
    catalog.hazards.append(
      .blocker(
        .partitionKey, column, .always, "is the distribution column, which decides a row's shard",
        remedy: "take it out of the policy, or distribute the table by another with alter_distributed_table"))
  }

  /// `query` counts the rows of one shard that its index does not reach. Only an error can bring a block's result back.
  func countRowsOutOfReach(_ query: (_ shard: String) -> String) throws -> Int {
    if isLocked { return 0 }
    let plans = ["sort", "seqscan", "bitmapscan"].map { "SET LOCAL enable_\($0) = off;" }.joined()
    let answers = try ask {
      "DO $count$ DECLARE missed int8; BEGIN \(plans) EXECUTE $query$\(query($0))$query$ INTO missed; "
        + "IF missed > 0 THEN RAISE 'out of reach: %', missed; END IF; END $count$"
    }
    let counts = answers.compactMap { $0.result.firstMatch(of: /out of reach: (\d+)/).flatMap { Int($0.1) } }
    if counts.isEmpty { _ = try answers.requiringSuccess() }
    return counts.reduce(0, +)
  }
}

extension [Shards.Answer] {
  /// Our commands name no value, and so neither do their errors.
  func requiringSuccess() throws -> Self {
    guard let failed = first(where: { !$0.success }) else { return self }
    throw StoreError(.other, "the worker \(failed.place) says: \(failed.result)")
  }
}
