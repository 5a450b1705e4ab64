import FieldCrypto

extension Session {
  /// Decrypts in place and restores the schema.
  package func rollback() throws -> Summary {
    if let owner = options.owner { return try perform("rollback", OwnerRun(session: self, owner: owner).decrypt) }
    let rollback = Rollback(session: self)
    return try perform("rollback", rollback.attempt)
  }

  /// What `rollback` would do. It writes nothing, and needs no key.
  package func planRollback() throws -> Plan {
    try attempting { try Rollback(session: self).plan(RollbackScope(options, state: state, catalog: catalog)) }
  }
}

final class Rollback {
  /// What a rollback leaves behind, and so what keeps it from restoring the schema.
  static let leftovers: [Outcome] = [
    .misplaced, .damaged, .foreign, .retiredKey, .locked, .forgotten, .twinDiffers, .rejected,
  ]

  let session: Session
  var options: Options { session.options }
  /// Chosen once, so that a reconnection cannot move on to an older migration.
  private var scope: RollbackScope?
  var summary = Summary(.done, "")
  var lookalikes: Set<Value> = []
  var unrestored: [Finding] = []
  /// Where the operator has said that values only look like ciphertext.
  private var lookalikeColumns: [TableName: Set<String>] = [:]

  init(session: Session) {
    self.session = session
  }

  func attempt() throws -> Summary {
    let scope = try scope ?? RollbackScope(options, state: session.state, catalog: session.catalog)
    (self.scope, summary, unrestored) = (scope, Summary(.done, ""), [])
    summary.migration = scope.migrations.last
    guard !scope.fields.isEmpty else { return try finish(nothingToDo()) }
    // Even with nothing to decrypt: the SQL that restores a schema is made from the state, which the key vouches for.
    if session.state.key != nil || !scope.migrations.isEmpty { _ = try session.dataKey() }
    let blockers = try blockers(in: scope)
    guard blockers.isEmpty else { throw MigrationError(blockers: blockers) }
    for field in session.state.tables.flatMap(leavingFields) { _ = try field.key(in: session.keyring()) }
    if try twinsDiffer(in: scope) || holdsUnmarkedDamage(in: scope) { return failure("nothing was changed") }
    try session.store.clearInterruptedScrub()

    for warning in warnings(in: scope) where !options.isDryRun { session.warn(warning) }
    for table in session.state.tables {
      let fields = leavingFields(of: table).filter { options.assumesPlaintext || $0.holdsLookalikes }
      lookalikeColumns[table.name, default: []].formUnion(fields.map(\.column))
    }
    try begin(scope)
    var tallies = try decrypt()
    try consultSnapshots(scope, tallies: &tallies)
    let stuck = tallies.values.filter { $0.counts.total(of: Self.leftovers) > 0 }
    for tally in stuck { add(tally, only: Self.leftovers) }
    if stuck.isEmpty { try session.phase(.restore) { try restore(scope) } }
    if summary.counts.total(of: Self.leftovers) > 0 { return failure("the schema, the state and the key are kept") }

    summary.message = "decrypted \(summary.counts[.decrypted].counting("value"))"
    if summary.counts[.restored] > 0 {
      summary.message += ", took \(summary.counts[.restored].grouped) from the snapshot"
    }
    if summary.counts[.kept] > 0 { summary.message += ", left \(summary.counts[.kept].counting("foreign value"))" }
    guard unrestored.isEmpty else {
      summary.status = .failed
      summary.message += ", but \(unrestored.count.counting("part")) of the schema could not be restored"
      summary.hint = "see the warnings, then repeat the command; with --forget it accepts things as they are"
      return summary
    }
    summary.message += " and restored the schema"
    summary.hint =
      "`migrator run` encrypts again; "
      + (session.state.tables.isEmpty
        ? "`migrator rollback --all --purge` removes \(purgeable)" : "`migrator status` shows what is still encrypted")
    return try finish(summary)
  }

  /// The fields being rolled back whose columns are there.
  func leavingFields(of table: ProtectedTable) -> [ProtectedField] {
    table.fields.filter {
      scope?.fields[table.id]?.contains($0.column) == true && session.catalog.absence(of: $0, in: table) == nil
    }
  }

  func add(_ tally: Tally, only outcomes: [Outcome]) {
    for outcome in outcomes { summary.counts[outcome] += tally.counts[outcome] }
    summary.problems += tally.problems.filter { outcomes.contains($0.kind) }
  }

  func decrypt(_ table: ProtectedTable, mode: Walk.Mode) throws -> Tally? {
    let fields = leavingFields(of: table)
    guard !fields.isEmpty else { return nil }
    let layout = try session.layout(fields, of: table, for: .opening)
    guard !layout.slots.isEmpty else { return nil }
    return try session.walk(layout, in: .decrypt, mode: mode) { [options, lookalikes] in
      try Decryptor(layout, keyring: $0, options: options, lookalikes: lookalikes)
    }
  }

  private func nothingToDo() -> Summary {
    let older = session.state.liveMigrations.last
    return Summary(
      .done, "nothing to roll back",
      hint: older.map { "migration \($0.id) is still in place: name it with --migration \($0.id), or use --all" })
  }

  private func failure(_ consequence: String) -> Summary {
    summary.status = .failed
    summary.message = "values are left: \(summary.counts.listing(Self.leftovers)); \(consequence)"
    summary.hint =
      summary.counts.total(of: [.locked, .forgotten]) > 0
      ? "each owner decrypts with `migrator rollback --owner ID`; delete forgotten values; or add --forget to leave them"
      : summary.counts[.foreign] > 0 && session.state.ownerKeys != nil
        ? "put back the rows of user_keys that hold their keys, or add --forget to leave them"
        : summary.counts[.foreign] > 0
          ? "a twin column that is about to be dropped holds values that are not ours: move them, or add --prefer plaintext"
          : summary.counts.remedies(for: Self.leftovers)
    return summary
  }

  /// Looked for before the first write, so that the operator decides with everything still in place.
  private func twinsDiffer(in scope: RollbackScope) throws -> Bool {
    guard options.prefer == nil else { return false }
    for table in session.state.tables {
      let twins = leavingFields(of: table).filter { $0.twin != nil && !$0.isRollingBack }
      guard !twins.isEmpty, case let layout = try session.layout(twins, of: table, for: .reading), !layout.slots.isEmpty
      else { continue }
      add(try session.validate(layout, mode: .transient, phase: .compare), only: [.twinDiffers])
    }
    return summary.counts[.twinDiffers] > 0
  }

  /// Marks the fields, and takes the guard off them before any plaintext is written.
  private func begin(_ scope: RollbackScope) throws {
    var state = session.state
    for (id, columns) in scope.fields {
      state.update(table: id) {
        $0.updateFields {
          guard columns.contains($0.column) else { return }
          $0.isRollingBack = true
          $0.isFilled = nil
          if $0.twin == nil { $0.library?.isSettled = false }
          if $0.twin != nil && ($0.plaintext != .kept || options.prefer == .ciphertext) { $0.isSwitched = true }
          if $0.twin != nil { $0.plaintext = options.forgetsMissing ? $0.plaintext : .kept }
        }
      }
    }
    for id in state.liveMigrations.map(\.id) where scope.migrations.contains(id) {
      state.update(migration: id) { $0.status = .rollingBack }
    }
    if state == session.state {
      try session.commit { _ in }
    } else {
      try session.transaction {
        try session.walker.clear([.encrypt, .validate, .empty])
        $0 = state
      }
    }
    for table in session.state.tables where scope.fields[table.id] != nil {
      if let catalog = session.catalog.tables[table.name] {
        try session.apply(table.guardEdits(in: catalog), to: table)
      }
    }
  }

  private func decrypt() throws -> [Int: Tally] {
    try session.phase(.decrypt) {
      var tallies: [Int: Tally] = [:]
      for table in session.state.tables {
        guard let tally = try decrypt(table, mode: .resumable) else { continue }
        tallies[table.id] = tally
        add(tally, only: [.decrypted, .kept])
      }
      // With leftovers, the next rollback must look at every row again. Without, the last sweep is all that is owed.
      if tallies.values.contains(where: { $0.counts.total(of: Self.leftovers) > 0 }) {
        try session.transaction { _ in try session.walker.clear([.decrypt]) }
      }
      return tallies
    }
  }

  private var purgeable: String {
    session.state.slots.isEmpty ? "the state and the snapshots" : "the state, the wrapped keys and the snapshots"
  }

  private func finish(_ summary: Summary) throws -> Summary {
    var summary = summary
    let purges = try options.purges && session.state.tables.isEmpty && session.store.hasState()
    // A dry run undoes one migration, on a copy that may hold ciphertext of the application's own.
    if !options.isDryRun {
      try KeyRelease(session: session, lookalikes: lookalikeColumns).perform(destroysState: purges, amending: &summary)
    }
    guard purges, summary.status == .done else { return summary }
    if !session.state.slots.isEmpty {
      // The slots may be the only copy of the key.
      _ = try session.dataKey()
      guard options.forgets || options.ignoresUnlisted || session.state.key?.hasUntrackedValues != true else {
        throw MigrationError(
          .usage, "values that a rollback has stopped tracking may need the key that this would remove",
          hint: "save it with `migrator keys export`, then add --forget")
      }
    }
    for migration in session.state.migrations { try Snapshots(session: session).discard(migration) }
    try Backoff.retrying(session.pacer) { try session.store.transaction(session.store.dropState) }
    let isWhole = !session.warnings.contains { $0.code == .snapshotMissing }
    summary.message += "; removed \(purgeable)" + (isWhole ? "" : ", but for those in the warnings")
    summary.hint = nil
    return summary
  }
}
