import FieldCrypto
import StoreAPI
import Wording

/// Reads a page with no lock held, and writes it only if it is still as it was read. The write is another thread's, and
/// the next page is read ahead of it, so that it can be sealed meanwhile.
final class TableRows: RowAccess {
  private struct PageShape: Hashable {
    var limit: Int
    var bounds: RowQueries.Bounds
  }

  /// How a batch was read.
  private struct Reading {
    var page: Page
    var rowids: [Int64] = []
    var dataVersion = 0
  }

  private let selection: RowSelection
  private let store: SQLiteStore
  private let connection: Connection
  private let queries: RowQueries
  private let isUTF16: Bool
  private let isInWALMode: Bool
  private let dataVersion: Statement
  private var checkpointer: Checkpointer?
  private var pages: [PageShape: Statement] = [:]
  private var writer: BatchWriter?

  private var last: Reading?
  private var staged: (batch: RowBatch, reading: Reading, checkpoint: StateRecord?)?
  /// The page in `spare`, if that is one that was read ahead.
  private var ahead: Reading?
  private let spare: RowBatch
  /// While it runs, the connection and `submitted` are its own.
  private let writing = Errand("migrator.write")
  private let submitted: RowBatch
  /// Whether the open transaction is ours, and not that of a caller who has locked the table.
  private var ownsTransaction = false

  init(_ selection: RowSelection, in store: SQLiteStore) throws {
    self.selection = selection
    self.store = store
    connection = store.connection
    queries = RowQueries(selection)
    spare = RowBatch(for: selection)
    submitted = RowBatch(for: selection)
    isUTF16 = try connection.isUTF16()
    isInWALMode = try store.isInWALMode()
    dataVersion = try Statement("PRAGMA data_version", on: connection)
    if isInWALMode && !store.isInMemory { checkpointer = Checkpointer(for: store.file.path) }
  }

  func lastKey() throws -> RowKey? { try prepare(queries.lastKey).rows(queries.arguments, as: key).first }

  func count() throws -> Int { try prepare(queries.count).rows(queries.arguments) { $0.integer(0) }.first ?? 0 }

  func key(atOffset offset: Int, in range: KeyRange) throws -> RowKey? {
    try prepare(queries.key(atOffset: offset, within: range.bounds)).rows(
      range.arguments + queries.arguments, as: key
    ).first
  }

  func read(_ page: Page, into batch: RowBatch) throws {
    if let reading = ahead.take(), reading.page == page {
      last = reading
      return batch.swapContents(with: spare)
    }
    writing.wait()
    if page.locksRows { try lock() }
    last = try fill(batch, with: page)
  }

  func stage(_ batch: RowBatch, checkpoint: StateRecord?) throws {
    guard let last else { throw StoreError(.other, "a batch was written before it was read") }
    staged = (batch, last, checkpoint)
  }

  func submit(next: Page?) throws -> Bool {
    guard let (batch, reading, checkpoint) = staged.take() else { return true }
    // Large values are held in memory one page at a time.
    guard let next, ownsTransaction || connection.depth == 0, batch.bytes.count <= Page.byteLimit else {
      try lock(ifUnchanged: batch, since: reading)
      try write(batch, rowids: reading.rowids, checkpoint: checkpoint)
      return true
    }
    // Read before the lock is taken, so that it fills the turn that is left to other writers.
    ahead = try fill(spare, with: next)
    try lock(ifUnchanged: batch, since: reading)
    submitted.swapContents(with: batch)
    writing.start { try self.write(self.submitted, rowids: reading.rowids, checkpoint: checkpoint) }
    return false
  }

  func settle() throws { try writing.finish() }

  func release() {
    writing.reset()
    ahead = nil
    unlock()
  }

  func close() {
    release()
    checkpointer.take()?.finish()
    pages = [:]
    writer = nil
  }

  private func prepare(_ sql: String) throws -> Statement { try Statement(sql, on: connection, isUTF16: isUTF16) }

  private func key(from row: Statement) throws -> RowKey {
    RowKey(try queries.cursor.indices.compactMap(row.value), isSecret: selection.key.isSecret)
  }

  private func lock() throws {
    guard connection.depth == 0 else { return }
    store.turns.waitForOthers()
    try store.syncEveryCommit(!isInWALMode)
    // For batches so large that the checkpointer comes too seldom.
    connection.checkpointWAL(every: 16_000)
    try connection.begin(for: .writing)
    ownsTransaction = true
    store.turns.didLock()
  }

  private func unlock() {
    guard ownsTransaction else { return }
    ownsTransaction = false
    if connection.depth > 0 { connection.rollback() }
    if !store.isInMemory { store.turns.didUnlock(blockedReaders: !isInWALMode) }
  }

  /// The pragma stays open while `body` runs, so that both see the database at the same instant.
  private func withDataVersion<Result>(_ body: (Int) throws -> Result) throws -> Result {
    try dataVersion.running {
      _ = try dataVersion.step()
      let version = dataVersion.integer(0)
      store.turns.note(dataVersion: version)
      return try body(version)
    }
  }

  private func fill(_ batch: RowBatch, with page: Page) throws -> Reading {
    let shape = PageShape(limit: page.limit, bounds: page.range.bounds)
    let select = try pages[shape] ?? prepare(queries.page(of: shape.limit, within: shape.bounds))
    pages[shape] = select
    let width = batch.width
    let hasRowid = queries.rowid != nil
    var reading = Reading(page: page)
    batch.removeAll()
    try withDataVersion { version in
      reading.dataVersion = version
      try select.running(page.range.arguments + queries.arguments) {
        while batch.bytes.count <= Page.byteLimit, try select.step() {
          for column in 0..<width { batch.endCell(try select.append(column, to: &batch.bytes)) }
          if hasRowid { reading.rowids.append(select.int64(width)) }
        }
      }
    }
    if selection.isInStorageOrder {
      batch.position = reading.rowids.last.map { RowKey([Value(.int, ArraySlice(String($0).utf8))]) }
    }
    return reading
  }

  /// Most of what others write is elsewhere, so the page is compared, unless the edits rest on more than its rows.
  private func lock(ifUnchanged batch: RowBatch, since reading: Reading) throws {
    try lock()
    if try withDataVersion({ $0 == reading.dataVersion }) { return }
    if !selection.restsOnOtherTables, try fill(submitted, with: reading.page).rowids == reading.rowids,
      submitted.hasSameRows(as: batch)
    {
      return
    }
    throw StoreError(.conflict, "another connection wrote while a batch of \(selection.table.name) was being prepared")
  }

  private func write(_ batch: RowBatch, rowids: [Int64], checkpoint: StateRecord?) throws {
    let commits = ownsTransaction
    do {
      defer { unlock() }
      let writer = try writer ?? BatchWriter(selection, queries: queries, on: connection, isUTF16: isUTF16)
      self.writer = writer
      try writer.write(batch, rowids: rowids)
      if let checkpoint { try store.put(checkpoint) }
      if commits { try connection.commit() }
    }
    if commits { checkpointer?.didCommit(keepingWALUnder: store.turns.pagesPerCheckpoint) }
  }
}

extension KeyRange {
  fileprivate var bounds: RowQueries.Bounds { .init(hasAfter: after != nil, hasThrough: through != nil) }

  fileprivate var arguments: [Value] { (after?.values ?? []) + (through?.values ?? []) }
}
