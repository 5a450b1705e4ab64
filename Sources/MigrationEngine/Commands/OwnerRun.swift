import FieldCrypto

/// `run` and `rollback` for one owner's rows. They keep no checkpoint and take no snapshot, which would be under a key
/// that the owner does not have. What the whole table owes stays owed.
struct OwnerRun {
  let session: Session
  let owner: String

  private var tables: [ProtectedTable] { session.state.tables.filter { $0.hasOwners } }

  func encrypt() throws -> Summary {
    let planner = try Planner(policy: session.requirePolicy(), catalog: session.catalog, state: session.state)
    let drafts = planner.drafts.filter { $0.record.hasOwners }
    let plan = try Survey(planner, in: session, measuresAll: false).plan
    guard plan.blockers.isEmpty else { throw MigrationError(blockers: plan.blockers) }
    try session.actAsOwner(owner, of: drafts.map(\.record), makesKey: true)
    try requireLookupKey(for: drafts.flatMap(\.record.listedFields))
    let unopened = try drafts.flatMap {
      try KeyCheck(session: session).blockers(for: $0.record.listedFields, of: $0.record)
    }
    guard unopened.isEmpty else { throw MigrationError(blockers: unopened) }
    for warning in plan.warnings { session.warn(warning) }
    try session.store.clearInterruptedScrub()
    try session.adopt(drafts, as: planner.nextMigration)
    try session.prepare(drafts)
    try storeNewKey()
    if session.ownerAccess?.key != nil { for finding in session.snapshotsThatMayHold(owner) { session.warn(finding) } }

    let options = session.options
    let written = try walk(.encrypt, \.listedFields, for: options.sealingPurpose) {
      try Encryptor($0, keyring: $1, options: options)
    }
    var summary = try walk(.validate, \.listedFields, for: .reading) { try Validator($0, keyring: $1) }
    let faults = Outcome.faults + [.skipped]
    summary.counts[.encrypted] = written.counts[.encrypted]
    summary.problems = (written.problems + summary.problems).filter { faults.contains($0.kind) }
    summary.message =
      "encrypted \(written.counts[.encrypted].counting("value")) of owner \(owner); "
      + "\(summary.counts[.sealed].counting("value")) authenticated"
    if summary.counts.total(of: faults) > 0 {
      (summary.status, summary.hint) = (.failed, summary.counts.remedies(for: faults))
      summary.message += "; left as they were: \(summary.counts.listing(faults))"
    }
    try session.commit { state in
      for table in tables where written.counts[.encrypted] > 0 {
        state.update(table: table.id) { $0.owed.insert(.scrub) }
      }
    }
    try session.scrub(isDemanded: options.scrubs, amending: &summary)
    return summary
  }

  func decrypt() throws -> Summary {
    try session.actAsOwner(owner, of: tables)
    if let guarded = tables.first(where: { session.catalog.tables[$0.name]?.hasGuard == true }) {
      throw MigrationError(
        .usage, "\(guarded.name) has a guard, which refuses plaintext",
        hint: "take `guard` out of the policy and run, or start with a `migrator rollback` of everyone's rows")
    }
    var options = session.options
    (options.scope, options.tables) = (.all, tables.map(\.name.description))
    let scope = try RollbackScope(options, state: session.state, catalog: session.catalog)
    let blockers = try Rollback(session: session).blockers(in: scope)
    guard blockers.isEmpty else { throw MigrationError(blockers: blockers) }
    func leaving(_ table: ProtectedTable) -> [ProtectedField] { session.presentFields(of: table) }
    var summary = try walk(.decrypt, leaving, for: .opening) { [options] in
      try Decryptor($0, keyring: $1, options: options)
    }
    // No later pass reads these rows again.
    for table in tables {
      guard let described = session.catalog.tables[table.name] else { continue }
      let selection = try session.layout([], of: table, for: .reading).selection
      if let missed = try RowCount.obstacle(toWalking: described, by: selection.key, in: session.store) {
        throw MigrationError(.failed, missed.message, hint: missed.remedy)
      }
    }
    summary.message = "decrypted \(summary.counts[.decrypted].counting("value")) of owner \(owner)"
    if summary.counts.total(of: Rollback.leftovers) > 0 {
      (summary.status, summary.hint) = (.failed, summary.counts.remedies(for: Rollback.leftovers))
      summary.message += "; values are left: \(summary.counts.listing(Rollback.leftovers))"
    }
    return summary
  }

  private func requireLookupKey(for fields: [ProtectedField]) throws {
    guard session.ownerAccess?.hasMainKey == false, let field = fields.first(where: { $0.lookup != nil }) else {
      return
    }
    throw MigrationError(
      .usage, "\(field.context) has a blind index, whose key only the operator has",
      hint: "give the main key too, or have the application seal and index such values itself")
  }

  private func storeNewKey() throws {
    guard let row = session.ownerAccess?.newRow, let table = try session.ownerKeyTable() else { return }
    try session.transaction { _ in
      // After a lost connection, the row may be there already.
      guard try table.add([row]) || table.row(of: row.owner)?.keyID == row.keyID else {
        throw MigrationError(.failed, "owner \(row.owner) has just been given another key", hint: "repeat the command")
      }
    }
  }

  private func walk(
    _ phase: Phase, _ fields: (ProtectedTable) -> [ProtectedField], for purpose: TableLayout.Purpose,
    _ transform: @escaping (TableLayout, any Keyring) throws -> any RowTransform
  ) throws -> Summary {
    var summary = Summary(.done, "")
    try session.phase(phase) {
      for var table in tables {
        // So that the row's version goes back too.
        if purpose == .opening { table.updateFields { $0.isRollingBack = true } }
        let layout = try session.layout(fields(table), of: table, for: purpose)
        if layout.slots.isEmpty { continue }
        summary.add(try session.walk(layout, in: phase, mode: .transient) { try transform(layout, $0) })
      }
    }
    return summary
  }
}
