// The transitions of a run.
extension State {
  /// Takes on the tables as the policy has them now. Whatever it no longer lists stays encrypted.
  mutating func unlistEveryField() {
    for index in tables.indices { tables[index].updateFields { $0.isListed = false } }
  }

  /// A rollback of one of the table's listed fields is abandoned.
  mutating func adopt(_ record: ProtectedTable, hasNewWork: Bool, consent: Consent) {
    var record = record
    if hasNewWork || record.isRollingBack { record.progress.restart() }
    record.updateFields { field in
      guard field.isListed else { return }
      if field.isRollingBack { field.isConverted = nil }
      field.isRollingBack = false
      if consent.assumesPlaintext { field.holdsLookalikes = true }
      if field.twin != nil && consent.prefer == .ciphertext { field.isSwitched = true }
    }
    put(record)
    for migration in migrations where migration.status == .rollingBack {
      let fields = tables.flatMap(\.fields).filter { $0.migration == migration.id }
      guard !fields.isEmpty, !fields.contains(where: \.isRollingBack) else { continue }
      update(migration: migration.id) { $0.status = .validating }
    }
  }

  /// Every row of these tables has been visited.
  mutating func finishEncrypting(_ ids: [Int], mainKeySeals: Int) {
    key?.seals += mainKeySeals
    for id in ids { update(table: id) { $0.progress.finishEncrypting() } }
    for migration in migrations where migration.status == .encrypting {
      update(migration: migration.id) { $0.status = .validating }
    }
  }

  /// `tallies` are by table id, with their counts in the order of the listed fields.
  mutating func recordValidation(_ tallies: [Int: Tally], passed: Bool, at time: String) {
    for table in tables where table.progress.needsValidation {
      guard let tally = tallies[table.id] else { continue }
      let counts = Dictionary(zip(table.listedFields.map(\.column), tally.fields)) { first, _ in first }
      update(table: table.id) { table in
        table.validation = ProtectedTable.Validation(time: time, rows: tally.rows, fields: counts)
        table.updateFields { field in
          if counts[field.column]?[.plaintext] == 0 { field.library?.isValidated = true }
          if passed && field.source != nil && field.isListed { field.isConverted = true }
          if passed && counts[field.column]?[.skipped] == 0 { field.markFilled() }
        }
        if passed { table.progress.passValidation() }
      }
    }
    for migration in migrations where passed && migration.status == .validating {
      update(migration: migration.id) {
        $0.status = .done
        $0.finishedAt = time
      }
    }
  }

  /// From here on, plaintext beside a twin of these tables is a fault.
  mutating func beginEmptying(_ ids: [Int]) {
    for id in ids {
      update(table: id) { table in
        table.updateFields { if $0.twin != nil && $0.plaintext == .kept { $0.plaintext = .emptied } }
        table.progress.leaveOldValues()
      }
    }
  }

  mutating func dropPlaintext(_ columns: [String], of id: Int) {
    update(table: id) { table in
      table.updateFields { if columns.contains($0.column) { $0.plaintext = .dropped } }
      // A CHECK cannot come back without its column.
      table.edits.removeAll {
        columns.contains($0.name) || ($0.kind == .dropCheck && $0.fields.contains(where: columns.contains))
      }
    }
  }

  /// With any `shortfalls`, the table goes on needing a scrub.
  mutating func recordScrub(of id: Int, shortfalls: [String], at time: String) {
    update(table: id) { table in
      table.scrub = ProtectedTable.Scrub(time: time, shortfalls: shortfalls)
      if shortfalls.isEmpty { table.progress.finishScrub() } else { table.progress.leaveOldValues() }
    }
  }

  mutating func recordSnapshot(_ record: SnapshotRecord, of id: Int) {
    update(migration: id) { $0.snapshot = record }
  }
}

extension ProtectedField {
  mutating func markFilled() {
    if twin != nil && condition == nil && isListed && !isRollingBack { isFilled = true }
  }
}
