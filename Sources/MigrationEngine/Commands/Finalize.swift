extension Session {
  /// Verifies, empties the plaintext beside each twin, scrubs, and deletes the snapshots.
  package func finalize() throws -> Summary {
    guard options.isConfirmed else {
      throw MigrationError(
        .usage, "finalize empties plaintext twins, locks the tables to scrub them, and deletes the snapshots",
        hint: "make sure that the key is backed up, then add --yes")
    }
    return try perform("finalize", Finalize(session: self).attempt)
  }
}

struct Finalize {
  let session: Session

  func attempt() throws -> Summary {
    guard !session.state.liveMigrations.isEmpty else { return try finishWithNothingEncrypted() }
    _ = try session.dataKey()
    let blockers = blockers()
    guard blockers.isEmpty else { throw MigrationError(blockers: blockers) }
    var summary = Summary(.done, "")
    // Emptying only starts after a verification has passed, so a resumed one need not wait for another.
    if try !session.walker.hasCheckpoints(of: .empty) {
      summary = try verify(tolerating: [.twinRefilled] + (session.options.prefer == nil ? [] : [.twinDiffers]))
      guard summary.status == .done else { return summary }
      if session.options.prefer == .plaintext { try followErasures() }
    }
    var emptied = 0
    if !twinned.isEmpty {
      let tallies = try emptyTwins()
      emptied = tallies.reduce(0) { $0 + $1.counts[.emptied] }
      let refused = tallies.reduce(0) { $0 + $1.counts[.rejected] }
      guard refused == 0 else {
        summary = Summary(.failed, "\(refused.counting("row")) could not be emptied", hint: Outcome.rejected.remedy)
        summary.problems = tallies.flatMap(\.problems).filter { $0.kind == .rejected }
        return summary
      }
      summary = try verify(tolerating: [])
      guard summary.status == .done else { return summary }
    }
    summary.counts[.emptied] = emptied
    if emptied > 0 { summary.message += "; emptied \(emptied.counting("plaintext value"))" }
    let undropped = session.options.dropsColumns ? try twinned.flatMap(dropPlaintextColumns) : []
    try session.scrub(isDemanded: session.options.scrubs != false, amending: &summary)
    guard summary.status == .done else { return summary }
    summary.message += "; deleted \(try deleteSnapshots().counting("snapshot"))"
    summary.hint = "let earlier backups, replicas and archived write-ahead logs expire, since they hold old plaintext"
    try objectToPlaintext(amending: &summary)
    guard undropped.isEmpty else {
      for finding in undropped { session.warn(finding) }
      summary.status = .failed
      summary.message += "; \(undropped.count.counting("column")) could not be dropped"
      summary.hint = "see the warnings, then repeat the command"
      return summary
    }
    return summary
  }

  private func finishWithNothingEncrypted() throws -> Summary {
    var summary = Summary(.done, "nothing is recorded as encrypted")
    try KeyRelease(session: session).perform(destroysState: false, amending: &summary)
    if summary.status == .done {
      summary.message = "nothing is encrypted; deleted \(try deleteSnapshots().counting("snapshot"))"
    }
    return summary
  }

  /// Once emptying has begun, NULL beside a twin no longer says that the application has erased the value.
  private func followErasures() throws {
    for table in twinned {
      let layout = try session.layout(twins(of: table), of: table, for: .sealing)
      _ = try session.walk(layout, in: .encrypt, mode: .transient) { [options = session.options] in
        try Encryptor(layout, keyring: $0, options: options)
      }
    }
  }

  /// What is out of the operator's reach holds up none of the work, but is plaintext all the same.
  private func objectToPlaintext(amending summary: inout Summary) throws {
    if summary.counts[.skipped] > 0 {
      let values = summary.counts[.skipped].counting("value")
      summary.fail(
        because: "plaintext remains in \(values) of owners who hold their keys", hint: Outcome.skipped.remedy ?? "")
    } else if let unmet = try session.objectionToUnmetPolicy(sparingUndone: false) {
      summary.fail(because: unmet, hint: Summary.unmetPolicyRemedy)
    } else if session.policy != nil, let copies = try session.objectionToCopies() {
      // Only a policy can say that a copy has been reviewed.
      summary.fail(because: copies, hint: Summary.copiesRemedy)
    }
  }

  private var twinned: [ProtectedTable] { session.state.tables.filter { !twins(of: $0).isEmpty } }

  private func twins(of table: ProtectedTable) -> [ProtectedField] {
    session.presentFields(of: table).filter { $0.twin != nil && $0.plaintext != .dropped }
  }

  private func blockers() -> [Finding] {
    let unfinished = session.state.liveMigrations.filter { $0.status == .encrypting || $0.status == .rollingBack }.map {
      Finding(
        $0.status == .encrypting ? .twinNotFinal : .rollbackUnfinished, "migration \($0.id) is unfinished",
        remedy: $0.status == .encrypting ? "finish it with `migrator run`" : "repeat the `rollback`, with its flags")
    }
    return unfinished
      + twinned.flatMap { table -> [Finding] in
        let columns = twins(of: table).map(\.column)
        guard let catalog = session.catalog.tables[table.name] else { return [] }
        let emptied = catalog.hazards.filter {
          $0.isBlocker && $0.scope == .inPlaceOrEmptied && columns.contains($0.column ?? "")
        }
        return (emptied + catalog.unpublishedColumns(of: twins(of: table))).map {
          Finding($0.code, table.name, $0.column, $0.predicate, remedy: $0.remedy)
        }
      }
  }

  private func verify(tolerating tolerated: [Outcome]) throws -> Summary {
    try session.verification(comparesSnapshots: false, tolerating: tolerated + [.skipped]).summary
  }

  private func empty(_ table: ProtectedTable, mode: Walk.Mode) throws -> Tally {
    let layout = try session.layout(twins(of: table), of: table, for: .emptying)
    return try session.walk(layout, in: .empty, mode: mode) { [options = session.options] in
      try Encryptor(layout, keyring: $0, options: options, emptiesTwins: true)
    }
  }

  private func emptyTwins() throws -> [Tally] {
    try session.phase(.empty) {
      try session.commit { state in
        for table in twinned {
          state.update(table: table.id) {
            $0.updateFields { if $0.twin != nil && $0.plaintext == .kept { $0.plaintext = .emptied } }
            $0.owed.insert(.scrub)
          }
        }
      }
      let tallies = try twinned.map { try empty($0, mode: .resumable) }
      try session.transaction { _ in try session.walker.clear([.empty]) }
      return tallies
    }
  }

  /// A column is dropped under the same lock as a last sweep that finds nothing left in it.
  private func dropPlaintextColumns(of table: ProtectedTable) throws -> [Finding] {
    let columns = twins(of: table).map(\.column)
    var changes: [SchemaChange] = []
    do {
      try session.schemaTransaction { state in
        try session.store.lockExclusively(table.name)
        try session.refresh(table.name)
        let left = try empty(table, mode: .locked).counts.total(of: Outcome.faults + Outcome.unheld + [.excluded])
        guard left == 0 else { throw StoreError(.other, "\(left.counting("value")) there would be lost") }
        let isFilled = columns.map { "\(SQLText.quote($0)) IS NOT NULL" }.joined(separator: " OR ")
        if try session.store.hasRows(in: session.refresh(table.name), where: isFilled) {
          throw StoreError(.other, "it still has values, which would be lost")
        }
        let edits = columns.map { SchemaEdit(kind: .textColumn, name: $0).inverse }
        changes = try session.apply(edits, to: table, recordingIn: &state)
        state.update(table: table.id) {
          $0.updateFields { if columns.contains($0.column) { $0.plaintext = .dropped } }
          $0.edits.removeAll { columns.contains($0.name) }
        }
      }
    } catch let error as StoreError where !error.isTransient {
      return columns.map {
        Finding(
          .twinNotFinal, table.name, $0, "could not be dropped: \(error.message)",
          remedy: "remove what depends on it, or leave it empty")
      }
    }
    for change in changes { session.pacer.emit(.schemaChanged(change)) }
    try session.refresh(table.name)
    return []
  }

  private func deleteSnapshots() throws -> Int {
    try session.state.migrations.count(where: Snapshots(session: session).discard)
  }
}
