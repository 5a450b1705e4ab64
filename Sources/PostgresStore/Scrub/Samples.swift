import StoreAPI

/// The values that the planner's statistics keep of one relation, its indexes and its extended statistics.
struct Samples {
  /// For a lock that holds up only maintenance. It is long enough for autovacuum to give way.
  static let patience = Statement("SET LOCAL lock_timeout = '3s'")

  let heap: Heap
  let server: Server

  private var family: String {
    let id = "\(SQLText.literal(heap.name))::regclass"
    return "SELECT \(id) UNION SELECT indexrelid FROM pg_index WHERE indrelid = \(id)"
  }

  /// What a superuser can run to remove them all.
  var removal: [String] {
    [
      "DELETE FROM pg_statistic WHERE starelid IN (\(family))",
      "DELETE FROM pg_statistic_ext_data WHERE stxoid IN (SELECT oid FROM pg_statistic_ext WHERE stxrelid IN (\(family)))",
    ]
  }

  /// False only if it was never analyzed. The server's counters can be reset, so the samples are looked for as well.
  func wereTaken() throws -> Bool {
    try heap.awaitMaintenance(on: server)
    let query = """
      SELECT pg_stat_get_analyze_count(c.oid) + pg_stat_get_autoanalyze_count(c.oid) > 0
        OR NOT current_setting('track_counts')::boolean
        OR EXISTS (SELECT FROM pg_stats WHERE schemaname = nspname AND tablename = relname)
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = $1::text::regclass
      """
    return try server.run([Statement(query, heap.name)]).isTrue
  }

  /// Whether the catalog's files may hold samples of something that is gone, such as a view that was dropped.
  static func wereDeleted(on server: Server) throws -> Bool {
    try server.run("SELECT pg_stat_get_tuples_deleted('pg_catalog.pg_statistic'::regclass) > 0").isTrue
  }

  /// Samples it anew. Returns false if old samples of `columns` are still there; nil stands for every column.
  func replace(of columns: [String]?) throws -> Bool {
    let mayDelete = try server.run("SELECT has_table_privilege('pg_catalog.pg_statistic', 'DELETE')").isTrue
    let muted = mayDelete ? [] : try mutedTargets()
    let unmuting = muted.map { "\($0) 1" }
    // Postgres 15 goes by an index's earlier targets until the transaction ends, or a change to the index is undone.
    let reloading = muted.isEmpty ? [] : ["SAVEPOINT reload"] + unmuting + ["ROLLBACK TO reload"]
    let preparation = mayDelete ? removal : unmuting + reloading
    let statements = preparation + ["ANALYZE \(heap.name)"] + muted.map { "\($0) 0" }
    try server.transaction { try server.run([Self.patience] + statements.map { Statement($0) }) }
    return try mayDelete || !areStale(columns)
  }

  /// ANALYZE keeps the old samples of whatever has a target of 0. Returns the SQL that sets each, less the number.
  private func mutedTargets() throws -> [String] {
    struct Muted: Decodable {
      var alteration: String
    }
    let query = """
      SELECT CASE WHEN attrelid = $1::text::regclass
        THEN format('ALTER TABLE ONLY %s ALTER COLUMN %I SET STATISTICS', attrelid::regclass, attname)
        ELSE format('ALTER INDEX %s ALTER COLUMN %s SET STATISTICS', attrelid::regclass, attnum) END AS alteration
      FROM pg_attribute WHERE attrelid IN (\(family)) AND attstattarget = 0 AND attnum > 0 AND NOT attisdropped
      UNION ALL
      SELECT format('ALTER STATISTICS %s.%I SET STATISTICS', stxnamespace::regnamespace, stxname)
      FROM pg_statistic_ext WHERE stxrelid = $1::text::regclass AND stxstattarget = 0
      """
    return try server.fetch(Muted.self, Statement(query, heap.name)).map(\.alteration)
  }

  /// ANALYZE also keeps them where it finds nothing to sample: in an empty table, in a partial index that no row
  /// meets, and for the heirs of a table that has none any more.
  private func areStale(_ columns: [String]?) throws -> Bool {
    let isEmpty = try !heap.isPopulated || server.run("SELECT NOT EXISTS (SELECT 1 FROM \(heap.name))").isTrue
    let isWanted = columns.map { "attname IN (\($0.map(SQLText.literal).joined(separator: ", ")))" } ?? "true"
    let query = """
      WITH wanted AS (SELECT * FROM pg_attribute WHERE attrelid = $1::text::regclass AND \(isWanted))
      SELECT EXISTS (
        SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        JOIN pg_stats s ON schemaname = nspname AND tablename = relname
        WHERE c.oid IN (\(family)) AND null_frac < 1 AND CASE WHEN c.oid = $1::text::regclass
          THEN s.attname IN (SELECT attname FROM wanted)
            AND (\(isEmpty) OR inherited AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid))
          ELSE (\(isEmpty) OR reltuples = 0) AND EXISTS (
            SELECT FROM pg_depend JOIN wanted ON refobjid = attrelid AND refobjsubid = attnum
            WHERE classid = 'pg_class'::regclass AND objid = c.oid) END)
      """
    return try server.run([Statement(query, heap.name)]).isTrue
  }
}
