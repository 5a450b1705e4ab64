import StoreAPI
import Wording

extension Tables {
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
    for change in concurrent {
      try reporter.pacer.checkStop()
      _ = try Backoff.retrying(reporter.pacer) { try store.apply(change) }
      reporter.announce([change])
    }
    try refresh(table.name)
  }

  /// The caller holds the transaction. The SQL is made under the table's lock, so that no view can change between
  /// being read and being re-created.
  package func apply(_ edits: [SchemaEdit], to table: ProtectedTable, recordingIn state: inout State) throws
    -> [SchemaChange]
  {
    guard !edits.isEmpty else { return [] }
    try store.lockExclusively(table.name)
    let changes = try store.changes(for: edits, on: store.describe(table.name))
    for change in changes { state.record(try store.apply(change), on: table) }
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
