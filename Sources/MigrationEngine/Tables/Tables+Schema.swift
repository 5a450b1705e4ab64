import StoreAPI
import Wording

extension Tables {
  func clearInterruptedScrub() throws {
    try Backoff.retrying(reporter.pacer) { try store.clearInterruptedScrub(of: state.tables.map(\.name)) }
  }

  /// Applies edits to a table, each change in one transaction with its record.
  func apply(_ edits: [SchemaEdit], to table: ProtectedTable) throws {
    guard !edits.isEmpty else { return }
    do {
      try applyInTurn(edits, to: table)
    } catch let error as StoreError where !error.isTransient {
      throw StoreError(
        error.kind, "the schema of \(table.name) could not be changed: \(error.message)",
        hint: error.hint
          ?? "`\(command: .plan)` prints the SQL; remove what stands in its way and repeat the command, "
          + "or go back with `\(command: .rollback)`")
    }
  }

  private func applyInTurn(_ edits: [SchemaEdit], to table: ProtectedTable) throws {
    let concurrent = try store.changes(for: edits, on: refresh(table.name)).filter { !$0.isTransactional }
    let postponed = concurrent.flatMap(\.edits)
    var applied: [SchemaChange] = []
    try ledger.schemaTransaction { state in
      applied = try apply(edits.filter { !postponed.contains($0) }, to: table, recordingIn: &state)
      // Recorded first, since undoing what was never built does no harm.
      state.update(table: table.id) { $0.record(postponed) }
    }
    reporter.announce(applied)
    try followUp(on: table.id)
    for change in concurrent {
      try reporter.pacer.checkStop()
      _ = try Backoff.retrying(reporter.pacer) { try store.apply(change) }
      reporter.announce([change])
    }
    try refresh(table.name)
  }

  /// Builds and validates what a change of type has left for after its lock.
  func followUp(on id: Int) throws {
    guard let statements = state[table: id]?.edits.flatMap({ $0.followUp ?? [] }), !statements.isEmpty else { return }
    try Backoff.retrying(reporter.pacer) { try store.followUp(statements) }
    try ledger.commit { $0.update(table: id) { for index in $0.edits.indices { $0.edits[index].followUp = nil } } }
  }

  /// The caller holds the transaction. The SQL is made under the table's lock, so that no view can change between
  /// being read and being re-created.
  package func apply(_ edits: [SchemaEdit], to table: ProtectedTable, recordingIn state: inout State) throws
    -> [SchemaChange]
  {
    guard !edits.isEmpty else { return [] }
    try store.lockExclusively(table.name)
    // The guard goes first, or a change of type would take it for the application's, and make it again.
    let (removals, others) = (
      edits.filter { $0.kind == .guard && $0.isUndo }, edits.filter { $0.kind != .guard || !$0.isUndo }
    )
    var changes: [SchemaChange] = []
    for part in [removals, others] where !part.isEmpty {
      for change in try store.changes(for: part, on: store.describe(table.name)) {
        state.record(try store.apply(change), on: table)
        changes.append(change)
      }
    }
    return changes
  }
}

extension ProtectedTable {
  mutating func record(_ done: [SchemaEdit]) {
    for edit in done {
      edits.removeAll(where: edit.isSameObject)
      if !edit.isUndo { edits.append(edit) }
    }
  }
}
