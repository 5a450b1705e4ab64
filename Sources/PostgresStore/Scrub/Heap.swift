/// A table, a partition or a materialized view, as a scrub needs to know it.
struct Heap: Decodable {
  /// As SQL spells it.
  var name: String
  /// Nil for a partitioned table.
  var file: String?
  var isView: Bool
  var isPopulated: Bool
  /// Whether this role may vacuum and analyze it.
  var isOurs: Bool

  /// Extends `Relation.tree` with the tables above it, whose queries and statistics cover its rows too.
  static let ancestors = """
    \(Relation.tree), ancestors (oid) AS (
      SELECT inhparent FROM pg_inherits WHERE inhrelid = $1::text::regclass
      UNION
      SELECT inhparent FROM ancestors JOIN pg_inherits ON inhrelid = ancestors.oid)
    """

  /// A table and its partitions.
  static func parts(of table: String, on server: Server) throws -> [Heap] {
    try fetch(Statement("\(Relation.tree) SELECT oid FROM tree", table), on: server)
  }

  static func ancestors(of table: String, on server: Server) throws -> [Heap] {
    try fetch(Statement("\(ancestors) SELECT oid FROM ancestors", table), on: server)
  }

  /// The catalogs that hold the planner's samples.
  static func statistics(on server: Server) throws -> [Heap] {
    try ["pg_catalog.pg_statistic", "pg_catalog.pg_statistic_ext_data"].flatMap { try parts(of: $0, on: server) }
  }

  /// Those whose ids `query` selects.
  static func fetch(_ query: Statement, on server: Server) throws -> [Heap] {
    var query = query
    query.sql = """
      SELECT oid::regclass::text AS name, pg_relation_filenode(oid)::text AS file, relkind = 'm' AS is_view,
        relispopulated AS is_populated, pg_has_role(relowner, 'USAGE')
        OR pg_has_role((SELECT datdba FROM pg_database WHERE datname = current_database()), 'USAGE')
        OR \(server.version >= 17 ? "has_table_privilege(oid, 'MAINTAIN')" : "false") AS is_ours
      FROM pg_class WHERE oid IN (\(query.sql)) AND relkind IN ('r', 'p', 'm') ORDER BY oid
      """
    return try server.fetch(Heap.self, query)
  }

  func isBeingVacuumed(on server: Server) throws -> Bool {
    let query =
      "SELECT EXISTS (SELECT FROM pg_locks WHERE relation = $1::text::regclass AND granted AND mode = 'ShareUpdateExclusiveLock')"
    return try server.run([Statement(query, name)]).isTrue
  }

  func bytes(on server: Server) throws -> Int {
    try server.run([Statement("SELECT pg_total_relation_size($1::text::regclass)", name)]).integer()
  }

  /// Waits for a running VACUUM or ANALYZE to end, which autovacuum does when asked. The application is not held up.
  func awaitMaintenance(on server: Server) throws {
    let mayLock = Statement("SELECT has_table_privilege($1::text, 'UPDATE')", name)
    guard !isView, try server.run([mayLock]).isTrue else { return }
    try server.transaction {
      try server.run([Samples.patience, Statement("LOCK ONLY \(name) IN SHARE UPDATE EXCLUSIVE MODE")])
    }
  }
}
