import FieldCrypto
import StoreAPI
import Wording

/// Reads a page with no lock held, and writes it only if nobody has committed since.
final class TableRows: RowAccess {
  private struct PageShape: Hashable {
    var limit: Int
    var bounds: RowQueries.Bounds
  }

  private let store: SQLiteStore
  private let connection: Connection
  private let queries: RowQueries
  private let table: TableName
  private let keyWidth: Int
  private let hasSecretKey: Bool
  private let isInStorageOrder: Bool
  private let isUTF16: Bool
  private let isInWALMode: Bool
  private let dataVersion: Statement
  private var checkpointer: Checkpointer?
  private var pages: [PageShape: Statement] = [:]
  private var update: Statement?
  private var readBack: Statement?
  /// Nil unless plaintext is written.
  private let affinity: AffinityCheck?

  /// Of the last page that was read.
  private var rowids: [Int64] = []
  private var versionAtRead = 0
  private var staged: (RowBatch, StateRecord?)?
  /// Whether the open transaction is ours, and not that of a caller who has locked the table.
  private var ownsTransaction = false

  init(_ selection: RowSelection, in store: SQLiteStore) throws {
    self.store = store
    connection = store.connection
    queries = RowQueries(selection)
    affinity = selection.writesPlaintext ? AffinityCheck(selection) : nil
    table = selection.table.name
    keyWidth = selection.key.columns.count
    hasSecretKey = selection.key.isSecret
    isInStorageOrder = selection.isInStorageOrder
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
    let shape = PageShape(limit: page.limit, bounds: page.range.bounds)
    let select = try pages[shape] ?? prepare(queries.page(of: shape.limit, within: shape.bounds))
    pages[shape] = select
    batch.removeAll()
    rowids.removeAll(keepingCapacity: true)
    if connection.depth == 0 { store.turns.waitForOthers() }
    if page.locksRows { try lock() }
    try withDataVersion { version in
      versionAtRead = version
      try select.running(page.range.arguments + queries.arguments) { try fill(batch, from: select) }
    }
  }

  func stage(_ batch: RowBatch, checkpoint: StateRecord?) { staged = (batch, checkpoint) }

  func submit(next: Page?) throws -> Bool {
    guard let (batch, checkpoint) = staged.take() else { return true }
    defer { release() }
    try lock()
    guard try withDataVersion({ $0 == versionAtRead }) else {
      throw StoreError(.conflict, "another connection wrote while a batch of \(table) was being prepared")
    }
    try write(batch)
    if let checkpoint { try store.put(checkpoint) }
    guard ownsTransaction else { return true }
    try connection.commit()
    release()
    checkpointer?.didCommit(keepingWALUnder: store.turns.pagesPerCheckpoint)
    return true
  }

  func settle() throws {}

  func release() {
    guard ownsTransaction else { return }
    ownsTransaction = false
    if connection.depth > 0 { connection.rollback() }
    if !store.isInMemory { store.turns.didUnlock(blockedReaders: !isInWALMode) }
  }

  func close() {
    release()
    checkpointer.take()?.finish()
    pages = [:]
    update = nil
    readBack = nil
  }

  private func prepare(_ sql: String) throws -> Statement { try Statement(sql, on: connection, isUTF16: isUTF16) }

  private func key(from row: Statement) throws -> RowKey {
    RowKey(try queries.cursor.indices.compactMap(row.value), isSecret: hasSecretKey)
  }

  private func lock() throws {
    guard connection.depth == 0 else { return }
    try store.syncEveryCommit(!isInWALMode)
    // For batches so large that the checkpointer comes too seldom.
    connection.checkpointWAL(every: 16_000)
    try connection.begin(for: .writing)
    ownsTransaction = true
    store.turns.didLock()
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

  private func fill(_ batch: RowBatch, from select: Statement) throws {
    let width = batch.width
    let hasRowid = queries.rowid != nil
    while batch.bytes.count <= Page.byteLimit, try select.step() {
      for column in 0..<width { batch.endCell(try select.append(column, to: &batch.bytes)) }
      if hasRowid { rowids.append(select.int64(width)) }
    }
    if isInStorageOrder { batch.position = rowids.last.map { RowKey([Value(.int, ArraySlice(String($0).utf8))]) } }
  }

  private func write(_ batch: RowBatch) throws {
    let update = try update ?? prepare(queries.update)
    self.update = update
    let edits = batch.edits
    let width = batch.width
    let cells = queries.writableCells
    try update.lending(batch.editedBytes) {
      for row in batch.editedRows {
        for (number, cell) in cells.enumerated() {
          let edit = edits[row * width + cell]
          try update.bind(edit == nil ? 0 : 1, at: 2 * number + 1)
          if let edit { try update.bind(lent: edit, at: 2 * number + 2) }
        }
        try bind(row: row, of: batch, to: update, at: 2 * cells.count + 1)
        try update.run()
        guard connection.changedRows == 1 else {
          throw StoreError(
            .other, "an update of \(table) changed \(connection.changedRows) rows for the key \(batch.key(ofRow: row))",
            hint: "see what `PRAGMA integrity_check` says")
        }
        try checkAffinity(row: row, of: batch)
      }
    }
  }

  private func checkAffinity(row: Int, of batch: RowBatch) throws {
    guard let affinity, affinity.mayChange(row: row, of: batch) else { return }
    let select = try readBack ?? prepare(queries.readBack)
    readBack = select
    try bind(row: row, of: batch, to: select, at: 1)
    // The row is found by the key that it has now.
    for (part, cell) in queries.rewrittenKeyCells {
      if let edit = batch.edits[row * batch.width + cell], let type = edit.type {
        try select.bind(Value(type, batch.editedBytes[edit.range]), at: 1 + part)
      }
    }
    _ = try select.rows { try affinity.compare(row: row, of: batch, with: $0) }
  }

  /// Names the row by its rowid or its key, in the parameters from `first` on.
  private func bind(row: Int, of batch: RowBatch, to statement: Statement, at first: Int) throws {
    guard queries.rowid == nil else { return try statement.bind(rowids[row], at: first) }
    for part in 0..<keyWidth { try batch[row, part].map { try statement.bind($0, at: first + part) } }
  }
}

extension KeyRange {
  fileprivate var bounds: RowQueries.Bounds { .init(hasAfter: after != nil, hasThrough: through != nil) }

  fileprivate var arguments: [Value] { (after?.values ?? []) + (through?.values ?? []) }
}
