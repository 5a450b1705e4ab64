import StoreAPI
import Wording

extension SchemaStep {
  /// The last sweep and the change of schema share one lock, so that no ciphertext can slip in between them.
  func undo(in context: StepContext) throws -> StepResult {
    // Restoring one table updates what the others have recorded of the views that they share.
    guard let table = context.ledger.state[table: tableID] else { return StepResult() }
    try context.reporter.pacer.checkStop()
    let tables = context.tables
    let exists = tables.catalog.tables[table.name] != nil
    var sweep: Tally?
    var changes: [SchemaChange] = []
    var findings: [Finding] = []
    try context.ledger.schemaTransaction { state in
      changes = []
      findings = []
      if exists {
        try tables.store.lockExclusively(table.name)
        try tables.refresh(table.name)
        sweep = try values.decrypt(in: context, mode: .locked)
      }
      try tables.walker.clear([.decrypt], of: table.id)
      if let sweep, sweep.counts.total(of: Outcome.leftovers) > 0 { return }

      let edits = table.edits(undoneWith: values.columns).map(\.inverse).inApplicationOrder
      if exists { (changes, findings) = try undo(edits, of: table, on: tables, recordingIn: &state) }
      if context.consent.forgets { state.giveUp(undoing: exists ? edits : table.edits.map(\.inverse), of: table) }
      state.finishRollback(of: values.columns, in: table.id, at: Date().timestamp)
    }

    context.reporter.announce(changes)
    context.reporter.warn(findings)
    if sweep != nil && table.scrub != nil {
      context.reporter.warn(
        try Backoff.retrying(context.reporter.pacer) { try tables.store.refreshCopies(of: table.name) })
    }
    context.reporter.warn(lostUniqueness(in: changes, of: table))
    return StepResult(tally: sweep, unrestored: context.consent.forgets ? [] : findings)
  }

  private func lostUniqueness(in changes: [SchemaChange], of table: ProtectedTable) -> [Finding] {
    changes.flatMap(\.edits).filter { $0.index?.isUnique == true && !values.columns.isSuperset(of: $0.fields) }.map {
      Finding(
        .uniqueIndex, table.name, nil, "has lost \($0.name), which also kept a field that stays encrypted unique",
        remedy: "take the decrypted fields out of the policy, and `\(command: .run)` builds it again")
    }
  }

  /// An edit that cannot be undone stays on record, and holds up neither the others nor the decrypted values.
  private func undo(_ edits: [SchemaEdit], of table: ProtectedTable, on tables: Tables, recordingIn state: inout State)
    throws
    -> ([SchemaChange], [Finding])
  {
    let catalog = try tables.refresh(table.name)
    var findings: [Finding] = []
    var possible: [SchemaEdit] = []
    for edit in edits {
      let columns = edit.kind == .dropCheck ? edit.fields : [edit.name]
      if edit.kind != .index && columns.contains(where: { catalog[column: $0] == nil }) {
        state.update(table: table.id) { $0.record([edit]) }
      } else if let finding = try obstruction(to: edit, of: table, in: catalog, on: tables) {
        findings.append(finding)
      } else {
        possible.append(edit)
      }
    }
    var changes: [SchemaChange] = []
    for group in try tables.store.changes(for: possible, on: catalog).map(\.edits) {
      do {
        var changed = state
        changes += try tables.store.transaction { try tables.apply(group, to: table, recordingIn: &changed) }
        state = changed
      } catch let error as StoreError where !error.isTransient {
        findings += group.map {
          Finding(
            .schemaNotRestored, table.name, $0.name, "could not be put back as it was: \(error.message)",
            remedy: "remove what stands in the way, then repeat the rollback")
        }
      }
    }
    return (changes, findings)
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
