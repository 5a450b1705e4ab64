import StoreAPI
import Wording

// `--drop-columns`.
extension Finalize {
  func dropPlaintextColumns(of table: ProtectedTable) throws -> [Finding] {
    let columns = twins(of: table).map(\.column)
    let refusals = try drop(columns, of: table)
    guard refusals.count > 1 else { return refusals }
    // One that has to stay need not keep the others.
    return try columns.flatMap { try drop([$0], of: ledger.state[table: table.id] ?? table) }
  }

  /// A column is dropped under the same lock, or behind the same fence, as a last sweep that finds nothing left in it.
  private func drop(_ columns: [String], of table: ProtectedTable) throws -> [Finding] {
    var changes: [SchemaChange] = []
    let isLarge = tables.catalog.tables[table.name]?.outlastsLock == true
    let fences = isLarge ? columns.map { SchemaEdit.Fence($0, against: .anyValue) } : []
    do {
      try tables.behind(fences, on: table.id) {
        if isLarge { try requireEmpty(columns, of: table, mode: .fenced) }
        try ledger.schemaTransaction { state in
          try tables.store.lockExclusively(table.name)
          if !isLarge { try requireEmpty(columns, of: table, mode: .locked) }
          let edits = columns.map { SchemaEdit(kind: .textColumn, name: $0).inverse }
          var remaining = state[table: table.id] ?? table
          remaining.updateFields { if columns.contains($0.column) { $0.plaintext = .dropped } }
          let guardEdits = try remaining.guardEdits(in: tables.refresh(table.name), for: .unvalidatedRows)
          changes = try tables.apply(edits + guardEdits, to: table, recordingIn: &state)
          state.dropPlaintext(columns, of: table.id)
        }
      }
    } catch let error as StoreError where !error.isTransient {
      return columns.map {
        Finding(
          .twinNotFinal, table.name, $0, "could not be dropped: \(error.message)",
          remedy: "remove what depends on it, or leave it empty")
      }
    }
    reporter.announce(changes)
    try tables.refresh(table.name)
    return []
  }

  private func requireEmpty(_ columns: [String], of table: ProtectedTable, mode: Walk.Mode) throws {
    let described = try tables.refresh(table.name)
    let counts = try empty(table, mode: mode).counts
    let left = counts.total(of: Outcome.faults) + counts.total(of: ValueStatus.unheld + [.excluded])
    guard left == 0 else { throw StoreError(.other, "\(left.counting("value")) there would be lost") }
    let isFilled = columns.map { "\(SQLText.quote($0)) IS NOT NULL" }.joined(separator: " OR ")
    if try tables.store.hasRows(in: described, where: isFilled) {
      throw StoreError(.other, "it still has values, which would be lost")
    }
  }
}
