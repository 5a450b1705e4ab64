import StoreAPI
import Wording

extension PostgresStore: RowStore {
  package func rows(_ selection: RowSelection) throws -> any RowAccess {
    // A dry run compares the rows before and after, so nobody else may write them in between.
    if try server.isSandbox { try server.run(Self.locking(selection.table.name.sql, in: "SHARE ROW EXCLUSIVE")) }
    guard let shards = try Shards(of: selection.table.name, on: server) else {
      return try PostgresRows(selection, in: self)
    }
    return try ShardedRows(selection, over: shards, in: self)
  }

  package func withConsistentRead(of tables: [TableName], _ body: () throws -> Void) throws {
    let server = try server
    let locked = server.isIdle ? tables : []
    let start = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL lock_timeout = '\(Settings.lockTimeout)'"
    try server.transaction(startingWith: start) {
      // The locks come before the first query: a table that is rewritten after it would look empty.
      if !locked.isEmpty {
        try server.connection.execute("LOCK TABLE \(locked.map(\.sql).joined(separator: ", ")) IN ACCESS SHARE MODE")
      }
      try body()
    }
  }

  package func lockExclusively(_ table: TableName) throws {
    let server = try server
    let statements = Self.locking(table.sql, in: "ACCESS EXCLUSIVE", queueing: server.lockClock.queueing)
    try server.run(Array(statements[..<2]))
    let start = ContinuousClock.now
    try server.run(Array(statements[2...]))
    server.lockClock.run(since: start)
  }

  /// Autovacuum yields only to a request that has waited for `deadlock_timeout`. So the longer wait is made for a
  /// lock that holds up no reader or writer, and the strong lock is asked for briefly.
  static func locking(_ table: String, in mode: String, queueing: String = Settings.lockTimeout) -> [Statement] {
    [
      Statement("SET LOCAL lock_timeout = '3s'"), Statement("LOCK TABLE \(table) IN SHARE UPDATE EXCLUSIVE MODE"),
      Statement("SET LOCAL lock_timeout = '\(queueing)'"), Statement("LOCK TABLE \(table) IN \(mode) MODE"),
    ]
  }

  package func replicationLag() throws -> Double {
    // The lag of a replica that has caught up stays on show for some seconds.
    let result = try server.run(
      """
      SELECT count(*) FILTER (WHERE state IS NULL),
        max(extract(epoch FROM replay_lag)) FILTER (WHERE replay_lsn < pg_current_wal_flush_lsn())
      FROM pg_stat_replication
      """)
    guard result.integer() == 0 else {
      throw StoreError(
        .unusable, "this role cannot see how far behind the replicas are",
        hint: "grant it pg_read_all_stats, or leave out \(option: .maxLag)")
    }
    return result.text(0, 1).flatMap(Double.init) ?? 0
  }

  package func sibling() throws -> (any Store)? {
    try server.isIdle ? whileServerIsKnown { try PostgresStore(at: address, for: access) } : nil
  }
}
