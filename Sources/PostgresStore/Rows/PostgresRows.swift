import FieldCrypto
import StoreAPI
import Wording

/// Reads and writes one selection, a batch to a round trip: the query for the next page goes out ahead of this
/// page's UPDATE, so that the next page is sealed while the server writes.
final class PostgresRows: RowAccess {
  /// A page at least this long belongs to a walk that only reads, and the one after it is asked for at once.
  private static let readAheadLimit = 1000

  private struct Request {
    var page: Page
    var flight: Connection.Flight
    var position: Int
  }

  private let store: PostgresStore
  private let server: Server
  private let queries: RowQueries
  /// Nil unless the walk goes by position.
  private var window: PositionWindow?
  private var suppression: Suppression?
  private var staging: Staging?
  private var current: QueryResult?
  private var staged: BatchUpdate?
  private var ahead: Request?
  private var write: (flight: Connection.Flight, position: Int)?
  /// The depth outside the transaction that this batch has opened, if it has.
  private var outerDepth: Int?

  init(_ selection: RowSelection, in store: PostgresStore) throws {
    self.store = store
    server = try store.server
    try server.connection.forgetPreparedStatements(ifOver: 70)
    let query = "SELECT sum(pg_relation_size(reltoastrelid)) > 0, count(*) FROM tree JOIN pg_class USING (oid)"
    let storage = try server.run([Statement("\(Relation.tree) \(query)", selection.table.name.sql)])
    queries = try RowQueries(
      selection, holdsLargeValues: storage.isTrue, isOneHeap: storage.integer(0, 1) == 1,
      trailing: ["xmin", "ctid"].map { "\(SQLText.quote(selection.table.name.name)).\($0)" })
    if selection.key.isMoving { window = try PositionWindow(over: selection.table.name, on: server) }
  }

  func lastKey() throws -> RowKey? { try key(from: queries.lastKey) }

  func count() throws -> Int { try server.run([queries.count], under: .sequential).integer() }

  func key(atOffset offset: Int, in range: KeyRange) throws -> RowKey? {
    let found = try window?.search(range, for: 1) {
      try server.run([queries.key(atOffset: offset, in: range, before: $0)], under: .paging)
    }
    guard let rows = found?.rows else { return try key(from: queries.key(atOffset: offset, in: range)) }
    return queries.firstKey(in: rows)
  }

  func read(_ page: Page, into batch: RowBatch) throws {
    current = nil
    try server.lockClock.requireTimeLeft()
    let result = try reading { try fetch(page) }
    current = result
    if page.limit >= Self.readAheadLimit, result.count == page.limit, write == nil, outerDepth == nil, window == nil {
      var next = page
      next.range.after = queries.key(ofRow: result.count - 1, in: result)
      let statements = server.prelude(.paging) + [queries.read(next)]
      ahead = Request(page: next, flight: try server.connection.send(statements), position: statements.count - 1)
    }
    queries.fill(batch, from: result)
  }

  func stage(_ batch: RowBatch, checkpoint: StateRecord?) throws {
    guard let current else { throw StoreError(.other, "a batch was written before it was read") }
    try store.claim?.connection.checkAlive()
    try prepareToWrite()
    staged = BatchUpdate(batch, page: current, queries: queries, checkpoint: checkpoint, staging: staging)
  }

  func submit(next: Page?) throws -> Bool {
    guard let update = staged.take(), let suppression else { return true }
    let next = window == nil ? next : nil
    let isOutermost = (outerDepth ?? server.depth) == 0 && !server.isSandbox
    var opening: [String] = []
    if outerDepth == nil && (server.isIdle ? staging != nil || !suppression.isEmpty : server.depth == 0) {
      outerDepth = server.depth
      opening = [server.enter()]
    }
    try staging?.load(update.staged, after: opening, on: server)

    var statements = (staging == nil ? opening.map { Statement($0) } : []) + server.prelude(.paging)
    statements += (isOutermost ? [Settings.unhurried] : []) + suppression.before
    let readPosition = statements.count
    if var read = next.map({ queries.read($0) }) {
      read.isAwaited = true
      statements.append(read)
    }
    statements += update.statements
    let writePosition = statements.count - 1
    statements += suppression.after + (outerDepth == nil ? [] : [Statement(server.closing)])
    let flight = try server.connection.send(statements)
    ahead = next.map { Request(page: $0, flight: flight, position: readPosition) }
    write = (flight, writePosition)
    return false
  }

  func settle() throws {
    guard let (flight, position) = write else { return }
    write = nil
    let results = try server.connection.finish(flight)
    if outerDepth != nil { server.leave() }
    outerDepth = nil
    try FaultInjection.step()
    if staging != nil, let refusal = QuietUpdate.refusal(in: results[position - 1]) { throw refusal }
    guard results[position].count == 1 else {
      throw StoreError(
        .conflict, "rows of \(queries.selection.table.name) keep changing between our read and our write")
    }
  }

  func release() {
    // What was read beside a write that has failed is not to be trusted.
    if write != nil || outerDepth != nil { (ahead, write) = (nil, nil) }
    if let outerDepth { server.abandon(to: outerDepth) }
    outerDepth = nil
  }

  func close() {
    release()
    server.connection.land()
    // One that stays is dropped by the next command.
    try? staging?.drop(on: server)
    staging = nil
  }

  private func fetch(_ page: Page) throws -> QueryResult {
    let request = ahead
    ahead = nil
    if let request, request.page == page { return try server.connection.result(request.position, of: request.flight) }
    let found = try window?.search(page.range, for: page.limit) {
      try server.run([queries.read(page, before: $0)], under: .paging)
    }
    guard page.locksRows else { return try found?.rows ?? server.run([queries.read(page)], under: .paging) }
    // The read is a statement of its own, since a row whose key changes during a lock wait comes back out of order.
    try prepareToWrite()
    outerDepth = server.depth
    try server.connection.execute(server.enter())
    return try server.run(
      [queries.lock(page, before: found?.end), queries.read(page, before: found?.end)], under: .paging)
  }

  /// Only a write can be refused for its rows; the same error from a read is a fault in a `when`.
  private func reading(_ body: () throws -> QueryResult) throws -> QueryResult {
    do {
      return try body()
    } catch let error as StoreError where error.kind == .rejected {
      throw StoreError(
        .other, "cannot read \(queries.selection.table.name): \(error.message)",
        hint: queries.selection.owner == nil ? "check its `when`" : "check the owner's id")
    }
  }

  private func prepareToWrite() throws {
    guard suppression == nil else { return }
    let table = queries.selection.table.name
    if queries.selection.writesPlaintext && staging == nil { staging = try Staging(on: server) }
    suppression = try Suppression(
      of: Reaction.all(on: table, server), on: table, mayActAsReplica: store.mayActAsReplica)
  }

  private func key(from statement: Statement) throws -> RowKey? {
    queries.firstKey(in: try server.run([statement], under: .paging))
  }
}
