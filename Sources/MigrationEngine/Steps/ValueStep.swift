/// Encrypts some fields of a table. Undone, it decrypts them.
struct ValueStep: Step {
  let phase = Phase.encrypt
  /// As it was planned.
  let table: ProtectedTable
  let columns: Set<String>
  /// Those that no run has begun.
  var newColumns: Set<String> = []

  var tableID: Int { table.id }

  func isDone(in tables: Tables) -> Bool {
    guard let record = tables.state[table: tableID] else { return false }
    if record.listedFields.isEmpty || !tables.vault.scope.covers(record) { return true }
    // The records do not say how far one owner's rows have come.
    return tables.vault.scope.isWhole && !record.progress.needsEncrypting
  }

  /// How many rows are left to encrypt is for a survey to say.
  func describe(_ direction: Plan.Direction, in entry: inout Plan.Table, on tables: Tables) throws {
    entry.fields = table.fields.filter { columns.contains($0.column) }.map {
      Plan.Field($0, in: table.name, isNew: newColumns.contains($0.column))
    }
  }

  func apply(in context: StepContext) throws -> StepResult {
    guard let record = context.ledger.state[table: tableID] else { return StepResult() }
    let consent = context.consent
    let layout = try context.tables.layout(
      record.listedFields, of: record, for: consent.sealingPurpose, consent: consent)
    return StepResult(tally: try context.tables.walk(layout, in: .encrypt) { try Encryptor(layout, keyring: $0) })
  }

  /// Encrypts the rows that `first` chooses, ahead of the pass over them all.
  func applyToFirstRows(in context: StepContext) throws -> Tally? {
    guard let record = context.ledger.state[table: tableID],
      let first = context.tables.policyEntry(for: record.name)?.first
    else { return nil }
    var layout = try context.tables.layout(
      record.listedFields, of: record, for: context.consent.sealingPurpose, consent: context.consent)
    layout.narrow(to: first.value)
    return try context.tables.walk(layout, in: .encrypt, mode: .transient) { [layout] in
      try Encryptor(layout, keyring: $0)
    }
  }

  func undo(in context: StepContext) throws -> StepResult {
    StepResult(tally: try decrypt(in: context, mode: .resumable))
  }

  /// Nil if none of its columns is there.
  func decrypt(in context: StepContext, mode: Walk.Mode) throws -> Tally? {
    guard var record = context.ledger.state[table: tableID] else { return nil }
    // One owner's rollback leaves no mark in the state.
    record.updateFields { field in
      if columns.contains(field.column) { field.isRollingBack = true }
      if context.keepsIndexes { field.indexColumn = nil }
    }
    let fields = record.fields.filter {
      columns.contains($0.column) && context.tables.catalog.absence(of: $0, in: record) == nil
    }
    guard !fields.isEmpty else { return nil }

    let layout = try context.tables.layout(fields, of: record, for: .opening, consent: context.consent)
    guard !layout.slots.isEmpty else { return nil }
    return try context.tables.walk(layout, in: .decrypt, mode: mode) {
      try Decryptor(layout, keyring: $0, lookalikes: context.lookalikes)
    }
  }
}
