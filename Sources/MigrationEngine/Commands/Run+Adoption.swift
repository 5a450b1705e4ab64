import FieldCrypto
import StoreAPI
import Wording

// What comes before a run's first change to the application's tables.
extension Run {
  /// How a run ends if the policy encrypts nothing and nothing is recorded. It then needs no key, and leaves no state.
  func idleSummary(of planner: Planner) -> Summary? {
    guard planner.drafts.isEmpty, ledger.state.tables.isEmpty, options.owner == nil else { return nil }
    reporter.warn(planner.findings.warnings)
    return Summary(.done, "nothing to encrypt; the database is as it was")
  }

  /// Unlocks the scope's keys, and returns the tables that it covers. Throws if anything stands in the way.
  func admit(_ planner: Planner) throws -> [TableDraft] {
    guard let owner = options.owner else {
      if vault.hasKey || planner.findings.blockers.isEmpty { try vault.dataKey() }
      let plan = try surveyor.plan(planner, measuresAll: false, consent: options.consent)
      try plan.blockers.requireNone()
      reporter.repeatWarnings(of: plan)
      return planner.drafts
    }
    let plan = try surveyor.survey(planner, measuresAll: false, consent: options.consent).plan
    try plan.blockers.requireNone()
    let drafts = planner.drafts.filter(\.record.hasOwners)
    let records = drafts.map(\.record)
    try owners.enterScope(of: owner, in: records, makesKey: true)
    try requireLookupKey(for: records.flatMap(\.listedFields))
    let check = surveyor.keyCheck(options.consent)
    try records.flatMap { try check.blockers(for: $0.listedFields, of: $0) }.requireNone()
    reporter.repeatWarnings(of: plan)
    return drafts
  }

  /// Records the policy's tables. New fields join the migration `next`.
  func adopt(_ drafts: [TableDraft], as next: Int, status: Migration.Status) throws {
    let abandonsRollback = ledger.state.tables.contains(where: \.isRollingBack)
    var consent = options.consent
    var adopted = ledger.state
    let keyring = try vault.keyring()
    if vault.scope.hasMainKey { adopted.key = try adopted.key ?? vault.newKeyRecord() }
    // One owner's policy and choices do not speak for the others.
    if vault.scope.isWhole { adopted.unlistEveryField() } else { consent.prefer = nil }
    for draft in drafts {
      adopted.adopt(try record(of: draft, keyring: keyring), hasNewWork: draft.needsFirstPass, consent: consent)
    }

    let fields = drafts.flatMap { draft in draft.newFields.map { "\(draft.record.name).\($0)" } }
    if adopted.preparedMigration?.id == next {
      // It stays as it is through one owner's run, and so is still ahead of all the others' rows.
      adopted.update(migration: next) { migration in
        migration.fields = (migration.fields + fields).uniqued()
        if vault.scope.isWhole && !fields.isEmpty { migration.status = status }
      }
    } else if !fields.isEmpty {
      adopted.migrations.append(
        Migration(
          id: next, status: status, fields: fields, startedAt: Date().timestamp,
          snapshot: try snapshots.newRecord(for: next)))
    }
    guard abandonsRollback else { return try ledger.commit { $0 = adopted } }
    try ledger.transaction {
      try tables.walker.clear([.decrypt, .encrypt, .validate])
      $0 = adopted
    }
  }

  /// With what only the keys and the rows can tell.
  private func record(of draft: TableDraft, keyring: any Keyring) throws -> ProtectedTable {
    var record = draft.record
    for (index, field) in draft.record.fields.enumerated() {
      if field.isListed && !field.isUnderMainKey { record.fields[index].library?.keyID = try field.key(in: keyring).id }
      if field.isListed && field.library?.hashesLookup == true {
        _ = try field.makeBlindIndex(keyring: keyring)
        record.fields[index].library?.saltID = try field.saltID(in: keyring)
      }
      if let source = field.source, field.isListed, field.needsSource, !source.isUnderMainKey {
        let id = try source.key(in: keyring).id
        record.fields[index].earlier?[0].library?.keyID = id
      }
      if draft.newFields.contains(field.column) {
        record.fields[index].blankTwin = try field.blankTwin ?? blankTwin(of: field, in: draft.table)
      }
    }
    return record
  }

  /// The type of the empty values in a twin column that the application has made, if it has any.
  private func blankTwin(of field: ProtectedField, in table: TableCatalog) throws -> ValueType? {
    guard let twin = field.twin.flatMap({ table[column: $0] }), twin.holdsAnyText || twin.holdsBlobs else { return nil }
    let name = SQLText.quote(twin.name)
    guard try tables.store.hasRows(in: table, where: "length(\(name)) = 0") else { return nil }
    return try twin.holdsAnyText && tables.store.hasRows(in: table, where: "\(name) = ''") ? .text : .blob
  }

  private func requireLookupKey(for fields: [ProtectedField]) throws {
    guard !vault.scope.hasMainKey, let field = fields.first(where: { $0.lookup != nil }) else { return }
    throw MigrationError(
      .usage, "\(field.context) has a blind index, whose key only the operator has",
      hint: "give the main key too, or have the application seal and index such values itself")
  }
}
