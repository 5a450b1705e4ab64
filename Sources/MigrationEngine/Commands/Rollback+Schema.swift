extension Rollback {
  /// Tables go in the reverse of the order in which they were changed, so that a view over two of them passes back
  /// through the same types.
  func restore(_ scope: RollbackScope) throws {
    for id in session.state.tables.map(\.id).reversed() {
      // Restoring one table updates what the others have recorded of the views that they share.
      guard let leaving = scope.fields[id], let table = session.state.tables.first(where: { $0.id == id }) else {
        continue
      }
      try session.pacer.checkStop()
      try restore(table, leaving: leaving)
    }
  }

  /// The last sweep and the change of schema share one lock, so that no ciphertext can slip in between them.
  private func restore(_ table: ProtectedTable, leaving: Set<String>) throws {
    var sweep: Tally?
    var changes: [SchemaChange] = []
    var findings: [Finding] = []
    try session.schemaTransaction { state in
      (changes, findings) = ([], [])
      let exists = session.catalog.tables[table.name] != nil
      if exists {
        try session.store.lockExclusively(table.name)
        try session.refresh(table.name)
        sweep = try decrypt(table, mode: .locked)
      }
      try session.walker.clear([.decrypt], of: table.id)
      if sweep?.counts.total(of: Self.leftovers) ?? 0 > 0 { return }
      let edits = table.edits(undoneWith: leaving).map(\.inverse).inApplicationOrder
      if exists { (changes, findings) = try undo(edits, of: table, recordingIn: &state) }
      if options.forgets { state.update(table: table.id) { $0.record(exists ? edits : $0.edits.map(\.inverse)) } }
      if options.forgets { state.key?.hasUntrackedValues = true }
      forget(leaving, of: table, in: &state)
      if options.forgets && table.hasOwners { state.ownerKeys?.hasUntrackedValues = true }
    }
    if let sweep { add(sweep, only: Self.leftovers + [.decrypted]) }
    for change in changes { session.pacer.emit(.schemaChanged(change)) }
    for finding in findings { session.warn(finding) }
    if sweep != nil && table.scrub != nil {
      for finding in try Backoff.retrying(session.pacer, { try session.store.refreshCopies(of: table.name) }) {
        session.warn(finding)
      }
    }
    for edit in changes.flatMap(\.edits) where edit.index?.isUnique == true && !leaving.isSuperset(of: edit.fields) {
      session.warn(
        Finding(
          .uniqueIndex, table.name, nil, "has lost \(edit.name), which also kept a field that stays encrypted unique",
          remedy: "take the decrypted fields out of the policy, and `migrator run` builds it again"))
    }
    if !options.forgets { unrestored += findings }
  }

  /// An edit that cannot be undone stays on record, and holds up neither the others nor the decrypted values.
  private func undo(_ edits: [SchemaEdit], of table: ProtectedTable, recordingIn state: inout State) throws
    -> ([SchemaChange], [Finding])
  {
    let catalog = try session.refresh(table.name)
    var findings: [Finding] = []
    var possible: [SchemaEdit] = []
    for edit in edits {
      if edit.kind != .index && catalog[column: edit.name] == nil {
        state.update(table: table.id) { $0.record([edit]) }
      } else if let finding = try obstruction(to: edit, of: table, in: catalog) {
        findings.append(finding)
      } else {
        possible.append(edit)
      }
    }
    var changes: [SchemaChange] = []
    for group in try session.store.changes(for: possible, on: catalog).map(\.edits) {
      do {
        var changed = state
        changes += try session.store.transaction { try session.apply(group, to: table, recordingIn: &changed) }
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

  private func obstruction(to edit: SchemaEdit, of table: ProtectedTable, in catalog: TableCatalog) throws -> Finding? {
    let isTwin = edit.kind == .textColumn && !edit.fields.map(ProtectedField.indexColumn).contains(edit.name)
    if isTwin, try session.store.hasRows(in: catalog, where: "\(SQLText.quote(edit.name)) IS NOT NULL") {
      return Finding(
        .schemaNotRestored, table.name, edit.name, "stays, since it may hold the only copy of its values",
        remedy: "drop it yourself once nothing needs them")
    }
    guard let key = catalog.walkKey(preferring: table.key, avoiding: table.rewrittenColumns),
      case let rows = try session.store.rowsObstructing(edit, in: catalog, key: key), !rows.isEmpty
    else { return nil }
    let problem =
      edit.type.map { "stays text, since a value no longer fits \($0.sql)" } ?? "still allows NULL, since it holds one"
    return Finding(
      .schemaNotRestored, table.name, edit.name, "\(problem): row \(rows.joined(separator: ", "))",
      remedy: "change those values, then repeat the rollback")
  }

  private func forget(_ leaving: Set<String>, of table: ProtectedTable, in state: inout State) {
    state.update(table: table.id) { $0.fields.removeAll { leaving.contains($0.column) } }
    state.tables.removeAll { $0.fields.isEmpty && $0.edits.isEmpty }
    let fields = state.tables.flatMap(\.fields)
    for migration in state.migrations where migration.status == .rollingBack {
      let left = fields.filter { $0.migration == migration.id }
      if left.contains(where: \.isRollingBack) { continue }
      let isOwed = state.tables.contains {
        $0.owed.contains(.validate) && $0.fields.contains { $0.migration == migration.id }
      }
      state.update(migration: migration.id) {
        $0.status = left.isEmpty ? .rolledBack : isOwed ? .validating : .done
        if left.isEmpty { $0.finishedAt = Date().timestamp }
      }
    }
  }
}
