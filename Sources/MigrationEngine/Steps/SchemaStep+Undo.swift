import StoreAPI
import Wording

extension SchemaStep {
  func undo(in context: StepContext) throws -> StepResult {
    let tables = context.tables
    try context.reporter.pacer.checkStop()
    try tables.followUp(on: tableID)
    // Restoring one table updates what the others have recorded of the views that they share.
    guard let table = context.ledger.state[table: tableID] else { return StepResult() }
    let fences = table.fields.filter {
      values.columns.contains($0.column) && tables.catalog.absence(of: $0, in: table) == nil
    }.map(\.fence)
    let isLarge = tables.catalog.tables[table.name]?.outlastsLock == true
    var undoing =
      try isLarge && !fences.contains(nil)
      ? undoOnline(table, behind: fences.compactMap(\.self), in: context) : undoUnderLock(table, in: context)
    context.reporter.announce(undoing.changes)
    context.reporter.warn(undoing.findings)
    if undoing.sweep != nil && table.scrub != nil {
      let stale = try Backoff.retrying(context.reporter.pacer) { try tables.store.refreshCopies(of: table.name) }
      context.reporter.warn(stale)
      undoing.findings += stale.filter { $0.code == .lockTooLong }
    }
    context.reporter.warn(lostUniqueness(in: undoing.changes, of: table))
    return StepResult(tally: undoing.sweep, unrestored: context.consent.forgets ? [] : undoing.findings)
  }

  struct Undoing {
    var sweep: Tally?
    var changes: [SchemaChange] = []
    var findings: [Finding] = []

    var hasLeftovers: Bool { sweep.map { $0.counts.total(of: Outcome.leftovers) > 0 } ?? false }
  }

  func inverses(of table: ProtectedTable) -> [SchemaEdit] {
    table.edits(undoneWith: values.columns).map(\.inverse).inApplicationOrder
  }

  /// The last sweep and the change of schema share one lock, so that no ciphertext can slip in between them.
  private func undoUnderLock(_ table: ProtectedTable, in context: StepContext) throws -> Undoing {
    let tables = context.tables
    let exists = tables.catalog.tables[table.name] != nil
    var undoing = Undoing()
    try context.ledger.schemaTransaction { state in
      undoing = Undoing()
      if exists {
        try tables.store.lockExclusively(table.name)
        try tables.refresh(table.name)
        undoing.sweep = try values.decrypt(in: context, mode: .locked)
      }
      try tables.walker.clear([.decrypt], of: table.id)
      if undoing.hasLeftovers { return }
      let edits = inverses(of: table)
      if exists {
        let (possible, obsolete) = try sort(edits, of: table, on: tables, noting: &undoing)
        state.update(table: table.id) { $0.record(obsolete) }
        try undo(possible, of: table, on: tables, recordingIn: &state, noting: &undoing)
      }
      if context.consent.forgets { state.giveUp(undoing: exists ? edits : table.edits.map(\.inverse), of: table) }
      state.finishRollback(of: values.columns, in: table.id, at: Date().timestamp)
    }
    return undoing
  }

  private func lostUniqueness(in changes: [SchemaChange], of table: ProtectedTable) -> [Finding] {
    changes.flatMap(\.edits).filter { $0.index?.isUnique == true && !values.columns.isSuperset(of: $0.fields) }.map {
      Finding(
        .uniqueIndex, table.name, nil, "has lost \($0.name), which also kept a field that stays encrypted unique",
        remedy: "take the decrypted fields out of the policy, and `\(command: .run)` builds it again")
    }
  }

  /// An edit that cannot be undone stays on record, and holds up neither the others nor the decrypted values.
  func sort(_ edits: [SchemaEdit], of table: ProtectedTable, on tables: Tables, noting undoing: inout Undoing) throws
    -> (possible: [SchemaEdit], obsolete: [SchemaEdit])
  {
    let catalog = try tables.refresh(table.name)
    var possible: [SchemaEdit] = []
    var obsolete: [SchemaEdit] = []
    for edit in edits {
      let columns = edit.kind == .dropCheck ? edit.fields : [edit.name]
      if edit.kind != .index && columns.contains(where: { catalog[column: $0] == nil }) {
        obsolete.append(edit)
      } else if let finding = try obstruction(to: edit, of: table, in: catalog, on: tables) {
        undoing.findings.append(finding)
      } else {
        possible.append(edit)
      }
    }
    return (possible, obsolete)
  }

  /// The caller holds the transaction.
  func undo(
    _ edits: [SchemaEdit], of table: ProtectedTable, on tables: Tables, recordingIn state: inout State,
    noting undoing: inout Undoing
  ) throws {
    guard let catalog = tables.catalog.tables[table.name] else { return }
    for group in try tables.store.changes(for: edits, on: catalog).map(\.edits) {
      do {
        var changed = state
        undoing.changes += try tables.store.transaction { try tables.apply(group, to: table, recordingIn: &changed) }
        state = changed
      } catch let error as StoreError where !error.isTransient {
        undoing.findings += group.map { Finding(unrestored: $0, in: table.name, because: error) }
      }
    }
  }

  private func obstruction(to edit: SchemaEdit, of table: ProtectedTable, in catalog: TableCatalog, on tables: Tables)
    throws -> Finding?
  {
    let isTwin = edit.kind == .textColumn && !edit.fields.map(ProtectedField.indexColumn).contains(edit.name)
    if isTwin, try tables.store.hasRows(in: catalog, where: "\(SQLText.quote(edit.name)) IS NOT NULL") {
      return Finding(
        .schemaNotRestored, table.name, edit.name, "stays, since it may hold the only copy of its values",
        remedy: "drop it yourself once nothing needs them")
    }
    guard let key = catalog.walkKey(preferring: table.key, avoiding: table.rewrittenColumns),
      case let rows = try tables.store.rowsObstructing(edit, in: catalog, key: key), !rows.isEmpty
    else { return nil }
    if edit.kind == .dropCheck {
      return Finding(
        .schemaNotRestored, table.name, nil,
        "still lacks its CHECK on \(edit.fields.joined(separator: ", ")), since a value breaks it: row \(rows.joined(separator: ", "))",
        remedy: "change those values, then repeat the rollback")
    }
    let problem =
      edit.type.map { "stays text, since a value no longer fits \($0.sql)" } ?? "still allows NULL, since it holds one"
    return Finding(
      .schemaNotRestored, table.name, edit.name, "\(problem): row \(rows.joined(separator: ", "))",
      remedy: "change those values, then repeat the rollback")
  }

}

extension Finding {
  init(unrestored edit: SchemaEdit, in table: TableName, because error: StoreError) {
    let isOwed = error.kind == .tooLong
    self.init(
      isOwed ? .lockTooLong : .schemaNotRestored, table, edit.name,
      "\(edit.kind == .dropCheck ? "is a CHECK that " : "")\(isOwed ? "is not yet" : "could not be put") back as it was: \(error.message)",
      remedy: isOwed
        ? "in a quiet hour, repeat the rollback with a longer \(option: .maxLock)"
        : "remove what stands in the way, then repeat the rollback")
  }
}
