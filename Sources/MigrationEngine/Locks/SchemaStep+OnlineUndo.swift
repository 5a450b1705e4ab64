import StoreAPI
import Wording

// The end of a rollback, on a table that is too large to read under a lock.
extension SchemaStep {
  func undoOnline(_ table: ProtectedTable, behind fences: [SchemaEdit.Fence], in context: StepContext) throws -> Undoing
  {
    let tables = context.tables
    let edits = inverses(of: table)
    var undoing = Undoing()
    let slow: [SchemaEdit] = try tables.behind(fences, on: tableID) {
      undoing.sweep = try sweep(table, in: context)
      try context.ledger.transaction { _ in try tables.walker.clear([.decrypt], of: tableID) }
      if undoing.hasLeftovers { return [] }
      let (possible, obsolete) = try sort(edits, of: table, on: tables, noting: &undoing)
      let before = undoing
      try context.ledger.schemaTransaction { state in
        undoing = before
        if let record = state[table: tableID], let catalog = tables.catalog.tables[table.name] {
          _ = try tables.apply(record.guardEdits(in: catalog, for: .unvalidatedRows), to: table, recordingIn: &state)
        }
        state.update(table: tableID) { $0.record(obsolete) }
        try undo(possible.filter { !$0.readsEveryRow }, of: table, on: tables, recordingIn: &state, noting: &undoing)
        state.finishRollback(of: values.columns, in: tableID, at: Date().timestamp)
      }
      return possible.filter(\.readsEveryRow)
    }
    if undoing.hasLeftovers { return undoing }
    try undoInTurn(slow, of: table, in: context, noting: &undoing)
    try context.ledger.commit { state in
      if context.consent.forgets { state.giveUp(undoing: edits, of: table) }
      state.finishRollback(of: [], in: tableID, at: Date().timestamp)
    }
    return undoing
  }

  /// A row with no key moves when the application writes it, and may do so past a walk. Only a read of one instant tells.
  private func sweep(_ table: ProtectedTable, in context: StepContext) throws -> Tally? {
    let fields = table.fields.filter { values.columns.contains($0.column) }
    for _ in 0...Run.sweeps {
      guard let tally = try values.decrypt(in: context, mode: .fenced) else { return nil }
      let layout = try context.tables.layout(fields, of: table, for: .reading, consent: context.consent)
      guard layout.selection.key.isMoving, tally.counts.total(of: Outcome.leftovers) == 0,
        try context.tables.validate(layout, mode: .transient, phase: .decrypt).counts[.sealed] > 0
      else { return tally }
    }
    throw MigrationError(.stopped, "rows of \(table.name) keep moving past the last sweep", hint: "repeat the command")
  }

  /// Each has a lock of its own, or is validated afterwards. A type that cannot go back in time stays on record.
  private func undoInTurn(
    _ edits: [SchemaEdit], of table: ProtectedTable, in context: StepContext, noting undoing: inout Undoing
  ) throws {
    let tables = context.tables
    let limit = context.reporter.pacer.limits.maxLock
    var stayWide: Set<String> = []
    for change in try edits.isEmpty ? [] : tables.store.changes(for: edits, on: tables.refresh(table.name)) {
      do {
        let waitsForType = change.edits.contains { $0.kind == .dropCheck && !stayWide.isDisjoint(with: $0.fields) }
        if waitsForType { throw StoreError(.tooLong, "its column has yet to get its type back") }
        if let seconds = change.seconds, seconds > limit {
          throw StoreError(.tooLong, "that would lock the table for \(seconds.roughSeconds)")
        }
        if change.isTransactional {
          try context.ledger.schemaTransaction { _ = try tables.apply(change.edits, to: table, recordingIn: &$0) }
        } else {
          let done = try Backoff.retrying(context.reporter.pacer) { try tables.store.apply(change) }
          try context.ledger.commit { $0.record(done, on: table) }
        }
        undoing.changes.append(change)
      } catch let error as StoreError where !error.isTransient {
        if error.kind == .tooLong { stayWide.formUnion(change.edits.filter { $0.kind == .widen }.map(\.name)) }
        undoing.findings += change.edits.map { Finding(unrestored: $0, in: table.name, because: error) }
      }
    }
  }
}
