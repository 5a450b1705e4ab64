import StoreAPI

/// Reads and writes a table that Citus keeps.
///
/// A page has a batch's worth of rows for each shard, in key order. Each shard's rows are written in a transaction of
/// their own, so none needs a commit in two phases, and the checkpoint follows the last. A page that is cut short is
/// only read again.
final class ShardedRows: RowAccess {
  private static let smallestCut = 100

  private let store: PostgresStore
  private let server: Server
  private let shards: Shards
  private let queries: RowQueries
  private var current: QueryResult?
  private var landmarks: Landmarks?
  private var pagesRead = 0
  private var suppression: Suppression?
  private var staging: Staging?
  private var updates: [ShardUpdate] = []
  private var checkpoint: StateRecord?
  private var outcome = Result<Void, any Error>.success(())

  init(_ selection: RowSelection, over shards: Shards, in store: PostgresStore) throws {
    self.store = store
    self.shards = shards
    server = try store.server
    let large = try shards.isLocked || shards.total(of: "coalesce(pg_relation_size(nullif(reltoastrelid, 0)), 0)") > 0
    queries = try RowQueries(
      selection, holdsLargeValues: large, isOneHeap: false,
      trailing: shards.column.map(SQLText.quote).map { [$0, "worker_hash(\($0))"] } ?? [])
  }

  var spread: Int { shards.count }

  func lastKey() throws -> RowKey? { queries.firstKey(in: try server.run([queries.lastKey])) }

  func count() throws -> Int { try server.run([queries.count], under: .sequential).integer() }

  func key(atOffset offset: Int, in range: KeyRange) throws -> RowKey? {
    queries.firstKey(in: try server.run([queries.key(atOffset: offset, in: range)]))
  }

  func read(_ page: Page, into batch: RowBatch) throws {
    try server.lockClock.requireTimeLeft()
    pagesRead += 1
    if pagesRead > 2 && shards.count > 1 && landmarks?.covers(page.range) != true {
      landmarks = try Landmarks(in: page, queries, on: server)
    }
    let fetch = { [server, queries] (page: Page) in try server.run([queries.read(page)]) }
    let result = try landmarks?.read(page, using: fetch) ?? fetch(page)
    queries.fill(batch, from: result)
    current = result
  }

  func stage(_ batch: RowBatch, checkpoint: StateRecord?) throws {
    guard let page = current else { throw StoreError(.other, "a batch was written before it was read") }
    try store.claim?.connection.checkAlive()
    if suppression == nil {
      if queries.selection.writesPlaintext && staging == nil { staging = try Staging(on: server) }
      suppression = try Suppression(
        of: Reaction.all(on: shards.table, server), on: shards.table, mayActAsReplica: store.mayActAsReplica)
    }
    let byShard = Dictionary(grouping: batch.editedRows) {
      shards.column == nil ? 0 : shards.shard(ofHash: page.integer($0, batch.width + 1))
    }
    // One tenant may have the whole page.
    let size = max(2 * batch.count / spread, Self.smallestCut)
    let parts = byShard.sorted { $0.key < $1.key }.flatMap { _, rows in
      stride(from: 0, to: rows.count, by: size).map { Array(rows[$0...].prefix(size)) }
    }
    updates = parts.map { ShardUpdate($0, of: batch, page: page, queries: queries, in: shards, staging: staging) }
    self.checkpoint = checkpoint
  }

  func submit(next: Page?) throws -> Bool {
    outcome = Result {
      var isWhole = true
      for update in updates where try !write(update) { isWhole = false }
      guard isWhole else {
        throw StoreError(.conflict, "rows of \(shards.table) keep changing between our read and our write")
      }
      if let checkpoint { try store.put(checkpoint) }
    }
    updates = []
    return true
  }

  func settle() throws {
    defer { outcome = .success(()) }
    try outcome.get()
  }

  func release() {}

  func close() {
    try? staging?.drop(on: server)
    staging = nil
  }

  /// False if the application has changed one of the rows. Copies of a row share no `xmin`, so the values are compared,
  /// and here, since a parameter may be logged.
  private func write(_ update: ShardUpdate) throws -> Bool {
    try server.transaction {
      let isCurrent = update.isCurrent(try server.run((suppression?.before ?? []) + update.locking))
      if isCurrent {
        try staging?.load(update.staged, after: [], on: server)
        let result = try server.run(update.statements)
        if staging != nil, let refusal = QuietUpdate.refusal(in: result) { throw refusal }
      }
      if let after = suppression?.after, !after.isEmpty { try server.run(after) }
      return isCurrent
    }
  }
}
