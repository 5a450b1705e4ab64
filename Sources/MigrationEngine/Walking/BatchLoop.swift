import StoreAPI
import Wording

/// The one loop that every command's rows go through: read a page, transform it, commit it with its checkpoint.
final class BatchLoop {
  /// Rows per page when nothing is being written.
  private static let readingLimit = 1000
  /// After this many batches with no edit, the loop reads ahead in large pages.
  private static let idleBatchesBeforeSkimming = 10

  /// So many refused rows in a row mean a fault in the schema, and a server may log each one.
  private static let refusalLimit = 25

  private let walk: Walk
  private let store: any Store
  private let rows: any RowAccess

  private let reader: PageReader
  private let batchSize: Int
  private let writes: Bool
  private let savesCheckpoints: Bool
  private let pacer: Pacer
  private let progress: WalkProgress
  private let unsaved: UnsavedProgress
  private var backoff: Backoff

  /// Every row before this has been dealt with for good.
  private var accepted: Checkpoint
  /// Where we will be once the submitted batch has committed.
  private var inFlight: Checkpoint?
  /// The key of that batch's row, if it has only one.
  private var loneRow: RowKey?
  private var idleBatches = 0
  private var locksRows = false
  private var conflictAt: KeyRange?
  /// After a constraint refuses a batch, its rows go one at a time to find the row at fault.
  private var singleRowsLeft = 0
  private var refusalsInARow = 0
  /// The tally of a batch that met a conflict. Its other rows may have been written, and will then need no edit.
  private var conflicted: Tally?

  init(
    _ walk: Walk, from checkpoint: Checkpoint, store: any Store, rows: any RowAccess, batchSize: Int, pacer: Pacer,
    progress: WalkProgress, unsaved: UnsavedProgress
  ) {
    self.walk = walk
    self.store = store
    self.rows = rows
    self.batchSize = batchSize * rows.spread
    self.pacer = pacer
    self.progress = progress
    self.unsaved = unsaved
    reader = PageReader(rows, selection: walk.layout.selection)
    writes = walk.writes
    savesCheckpoints = walk.savesCheckpoints
    backoff = Backoff(pacer)
    accepted = checkpoint
  }

  func run() throws -> Tally {
    let transform = try walk.makeTransform(
      StoreTurn(at: store) {
        self.reader.awaitReading()
        try self.settle()
      })
    while !accepted.isDone {
      do {
        if inFlight?.isDone == true { try settle() } else { try step(transform) }
      } catch {
        try recover(from: error)
      }
    }
    return accepted.tally
  }

  private var batch: RowBatch { reader.batch }

  private var isSkimming: Bool {
    let isLimited = pacer.limits.maxRate != nil || pacer.limits.countsPagesAsBatches
    return (!writes || idleBatches >= Self.idleBatchesBeforeSkimming) && (!isLimited || walk.mode == .locked)
  }

  private func page(in range: KeyRange) -> Page {
    if singleRowsLeft > 0 { return Page(range: range, limit: 1, locksRows: locksRows) }
    let limit = isSkimming ? max(Self.readingLimit, batchSize) : batchSize
    return Page(range: range, limit: limit, locksRows: locksRows)
  }

  private func step(_ transform: any RowTransform) throws {
    if let failure = progress.failure { throw failure }
    if walk.mode == .locked { try pacer.checkSignal() } else { try pacer.awaitTurn(in: store, beforeWaiting: settle) }

    var next = inFlight ?? accepted
    try reader.read(page(in: next.range))
    next.range.after = batch.lastKey ?? next.range.after
    next.isDone = batch.count == 0 || next.range.after == next.range.through
    if !writes && isSkimming && !next.isDone {
      try reader.readAhead(page(in: next.range)) { try transform.apply(to: batch, tally: &next.tally) }
    } else {
      try transform.apply(to: batch, tally: &next.tally)
    }
    if let conflicted { next.tally.keepWrites(of: conflicted) }
    next.tally.rows += batch.count
    let isBatch = !batch.editedRows.isEmpty && batch.count <= batchSize
    if isBatch { try rows.stage(batch, checkpoint: savesCheckpoints ? next.record() : nil) }
    try settle()

    if batch.editedRows.isEmpty { return try pass(to: next) }
    guard isBatch else {
      // A skimmed page turned out to need edits, so it is read again at the size of a batch.
      rows.release()
      idleBatches = 0
      return
    }
    if walk.mode != .locked { try pacer.claimBatch() }
    charge()
    inFlight = next
    loneRow = batch.count == 1 ? batch.key(ofRow: 0) : nil
    idleBatches = 0
    locksRows = false
    if try rows.submit(next: next.isDone ? nil : page(in: next.range)) { try settle() }
  }

  /// Moves past rows that need no change.
  private func pass(to next: Checkpoint) throws {
    rows.release()
    if pacer.limits.countsPagesAsBatches && batch.count > 0 { try pacer.claimBatch() }
    charge()
    idleBatches += 1
    locksRows = false
    accept(next) { if !walk.isSilent && $0.rows > 0 { pacer.show($0) } }
    guard savesCheckpoints else { return }
    unsaved.note(try next.vouched(by: walk.vouchingKey))
    if unsaved.isDue { try unsaved.save(to: store) }
  }

  /// A walk that is not paced leaves no wait for the next one either.
  private func charge() {
    if walk.mode != .locked { pacer.charge(rows: batch.count) }
  }

  private func settle() throws {
    guard let next = inFlight else { return }
    try rows.settle()
    inFlight = nil
    refusalsInARow = 0
    unsaved.forget(next.recordName)
    accept(next) { pacer.emit(.batch($0)) }
  }

  private func accept(_ next: Checkpoint, as report: (Progress) -> Void) {
    let count = next.tally.rows - accepted.tally.rows
    accepted = next
    conflicted = nil
    singleRowsLeft = max(0, singleRowsLeft - count)
    backoff.reset()
    progress.advance(by: count) { done in
      let table = walk.layout.table.name.description
      report(
        Progress(
          phase: walk.phase, table: table, rows: count, rowsDone: done, rowsTotal: max(done, next.rowsTotal),
          isCheckpointed: savesCheckpoints))
    }
  }

  /// Goes back to the last accepted checkpoint, and returns if the loop can go on from there.
  private func recover(from error: any Error) throws {
    // A stop still lets the submitted batch finish. After the store's own error, that batch is the one in doubt.
    if !(error is StoreError) { try? settle() }
    let failed = inFlight
    inFlight = nil
    rows.release()
    if failed != nil && walk.mode != .locked { pacer.returnBatch() }
    guard let error = error as? StoreError, walk.mode != .locked else { throw error }
    switch (error.kind, failed) {
    case (.conflict, _):
      // The first conflict is ordinary. Another in the same rows, which were locked by then, calls for a pause.
      if conflictAt == accepted.range { try backoff.wait(after: error) }
      conflictAt = accepted.range
      locksRows = true
      conflicted = failed?.tally
    case (.busy, _):
      try backoff.wait(after: error)
    case (.rejected, let failed?):
      try isolate(refusedRowsBefore: failed, because: error)
    default:
      throw error
    }
  }

  private func isolate(refusedRowsBefore failed: Checkpoint, because error: StoreError) throws {
    guard let key = loneRow else {
      singleRowsLeft = failed.tally.rows - accepted.tally.rows
      return
    }
    var next = failed
    next.tally = accepted.tally
    next.tally.rows += 1
    let table = walk.layout.table.name.description
    refusalsInARow += 1
    guard refusalsInARow < Self.refusalLimit else {
      throw MigrationError(
        .failed, "\(table) refuses one row after another, up to row \(key): \(error.message)",
        hint: "remove what refuses them, then repeat the command")
    }
    next.tally.report(
      .action(.rejected), field: 0,
      RowProblem(kind: .action(.rejected), table: table, row: key.description, detail: error.message))
    accept(next, as: pacer.show)
  }
}
