import StoreAPI

// The transitions of a rollback.
extension State {
  mutating func beginRollback(of scope: RollbackScope, consent: Consent) {
    for (id, columns) in scope.fields {
      update(table: id) { table in
        table.updateFields { field in
          if columns.contains(field.column) {
            field.beginRollback(consent: consent, decrypts: !scope.isOfMissingFields)
          }
        }
      }
    }
    for id in liveMigrations.map(\.id) where scope.migrations.contains(id) {
      update(migration: id) { $0.status = .rollingBack }
    }
  }

  /// Stops tracking these fields, and ends each rollback that has no others left.
  mutating func finishRollback(of columns: Set<String>, in id: Int, at time: String) {
    update(table: id) { table in
      table.fields = table.fields.compactMap { columns.contains($0.column) ? $0.reverted : $0 }
      let indexed = Set(table.fields.filter { $0.lookup != nil }.map(\.column))
      table.uniqueIndexes?.removeAll { !indexed.isSuperset(of: $0.fields) }
    }
    tables.removeAll { $0.fields.isEmpty && $0.edits.isEmpty }
    for migration in migrations where migration.status == .rollingBack {
      let left = tables.flatMap(\.fields).filter { $0.migration == migration.id }
      if left.contains(where: \.isRollingBack) { continue }
      let needsValidation = tables.contains { table in
        table.progress.needsValidation && table.fields.contains { $0.migration == migration.id }
      }
      update(migration: migration.id) {
        if left.isEmpty {
          $0.status = .rolledBack
          $0.finishedAt = time
        } else {
          $0.status = needsValidation ? .validating : .done
        }
      }
    }
  }

  /// Accepts that these edits stay, and that values of the table may stay under the keys.
  mutating func giveUp(undoing edits: [SchemaEdit], of table: ProtectedTable) {
    update(table: table.id) { $0.record(edits) }
    key?.hasUntrackedValues = true
    if table.hasOwners { ownerKeys?.hasUntrackedValues = true }
  }
}

extension ProtectedField {
  fileprivate mutating func beginRollback(consent: Consent, decrypts: Bool) {
    isRollingBack = true
    // Its twin stays, and only changes its format.
    if twin != nil && revertsToOurs && !hasSourceBeside { return }
    isFilled = nil
    guard twin != nil else {
      library?.isValidated = false
      return
    }
    if plaintext != .kept || consent.prefer == .ciphertext { isSwitched = true }
    if decrypts { plaintext = .kept }
  }
}
