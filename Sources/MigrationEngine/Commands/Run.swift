import FieldCrypto

extension Session {
  /// Snapshot, prepare, encrypt, validate, scrub: whichever of them the database still needs.
  package func run() throws -> Summary {
    if let owner = options.owner { return try perform("run", OwnerRun(session: self, owner: owner).encrypt) }
    let run = Run(session: self)
    return try perform("run", run.attempt)
  }

  /// How a run ends if the policy encrypts nothing and nothing is recorded. It then needs no key, and leaves no state.
  func idleSummary(of planner: Planner) -> Summary? {
    guard planner.drafts.isEmpty, state.tables.isEmpty else { return nil }
    for warning in planner.findings.warnings { warn(warning) }
    return Summary(.done, "nothing to encrypt; the database is as it was")
  }
}

final class Run {
  /// Passes over rows that keep arriving, before the operator is told.
  static let sweeps = 3

  private let session: Session
  private var options: Options { session.options }
  private var encrypted = 0
  private var refused: [Int: Tally] = [:]
  private var validated: [Int: Tally] = [:]

  init(session: Session) {
    self.session = session
  }

  func attempt() throws -> Summary {
    let planner = try Planner(policy: session.requirePolicy(), catalog: session.catalog, state: session.state)
    if let summary = session.idleSummary(of: planner) { return summary }
    if session.hasKey || planner.findings.blockers.isEmpty { _ = try session.dataKey() }
    let plan = try session.plan(planner, measuresAll: false)
    guard plan.blockers.isEmpty else { throw MigrationError(blockers: plan.blockers) }
    for warning in plan.warnings { session.warn(warning) }
    try session.store.clearInterruptedScrub()

    try session.adopt(planner.drafts, as: planner.nextMigration)
    try snapshot()
    try session.prepare(planner.drafts)
    var sweeps = 0
    var unvalidated = tables
    while true {
      try encrypt()
      try validate(unvalidated)
      unvalidated = tables.filter(needsSweep)
      guard !unvalidated.isEmpty, sweeps < Self.sweeps else { break }
      sweeps += 1
      try session.commit { state in
        for table in unvalidated { state.update(table: table.id) { $0.owed = [.encrypt, .validate, .scrub] } }
      }
    }
    return try finish()
  }

  private var tables: [ProtectedTable] { session.state.tables.filter { !$0.listedFields.isEmpty } }

  private func snapshot() throws {
    let snapshots = Snapshots(session: session)
    for migration in session.state.liveMigrations where migration.status != .done {
      if migration.snapshot.status == .pending {
        try session.phase(.snapshot) { try snapshots.take(for: migration) }
      } else {
        try snapshots.check(migration)
      }
    }
  }

  private func encrypt() throws {
    let owing = tables.filter { $0.owed.contains(.encrypt) }
    guard !owing.isEmpty else { return }
    let options = options
    try session.phase(.encrypt) {
      var (seals, mainSeals) = (0, 0)
      for table in owing {
        let layout = try session.layout(table.listedFields, of: table, for: options.sealingPurpose)
        let tally = try session.walk(layout, in: .encrypt) { try Encryptor(layout, keyring: $0, options: options) }
        seals += tally.counts[.encrypted]
        if table.ownerColumn == nil { mainSeals += tally.counts[.encrypted] }
        refused[table.id] = tally.counts[.rejected] > 0 ? tally : nil
      }
      try session.transaction { state in
        try session.walker.clear([.encrypt, .validate])
        state.key?.seals += mainSeals
        for table in owing { state.update(table: table.id) { $0.owed = [.validate, .scrub] } }
        for migration in state.migrations where migration.status == .encrypting {
          state.update(migration: migration.id) { $0.status = .validating }
        }
      }
      encrypted += seals
    }
  }

  private func validate(_ tables: [ProtectedTable]) throws {
    try session.phase(.validate) {
      for table in tables {
        // The key is chosen again, since a row whose key is NULL may have arrived.
        try session.refresh(table.name)
        let layout = try session.layout(table.listedFields, of: table, for: .reading)
        let tally = try session.validate(layout, mode: .resumable)

        for (slot, counts) in zip(layout.slots, tally.fields) where slot.field.paths != nil {
          guard counts[.excluded] > 0, counts.total(of: [.sealed] + Outcome.faults) == 0 else { continue }
          session.warn(
            Finding(
              .unmatchedPaths, table.name, slot.field.column,
              "has no value that its `paths` select, so nothing in it is encrypted",
              remedy: "compare the paths with a document; names are case-sensitive"))
        }
        validated[table.id] = tally
      }
      guard try session.walker.hasCheckpoints(of: .validate) else { return session.walker.forgetUnsaved() }
      try session.transaction { _ in try session.walker.clear([.validate]) }
    }
  }

  /// What another pass can put right. Rows that the database has refused would only be refused again.
  private var fixable: [Outcome] {
    Outcome.pending + (options.assumesPlaintext ? [.damaged, .foreign, .alreadyEncrypted] : [])
      + (options.prefer == nil ? [] : [.twinDiffers]) + (options.prefer == .plaintext ? [.damaged] : [])
  }

  private func needsSweep(_ table: ProtectedTable) -> Bool {
    guard let counts = validated[table.id]?.counts, refused[table.id] == nil else { return false }
    return counts.total(of: (fixable + [.unmarked] + (table.ownerColumn == nil ? [] : [.staleKey])).uniqued()) > 0
  }

  private func finish() throws -> Summary {
    var summary = Summary(.done, "")
    summary.migration = session.state.liveMigrations.last?.id
    for tally in tables.flatMap({ [refused[$0.id], validated[$0.id]] }).compactMap(\.self) { summary.add(tally) }
    try session.warnOfUnheldKeys(summary.counts)
    summary.counts[.encrypted] = encrypted
    let arriving = Outcome.pending + (options.prefer == nil ? [] : [.twinDiffers])
    let faults = Outcome.faults.filter { !arriving.contains($0) }
    summary.problems.removeAll { !faults.contains($0.kind) }
    let isClean = summary.counts.total(of: faults + arriving) == 0
    let copies = isClean ? try session.objectionToCopies() : nil
    try recordValidation(passed: isClean && copies == nil)
    if summary.counts.total(of: faults) > 0 {
      (summary.status, summary.hint) = (.failed, summary.counts.remedies(for: faults))
      summary.message = "left as they were: \(summary.counts.listing(faults)); the other values are encrypted"
    } else if !isClean {
      (summary.status, summary.hint) = (.stopped, "make the application write ciphertext, then repeat the command")
      summary.message = "stopped with work left: new rows keep arriving (\(summary.counts.listing(arriving)))"
      return summary
    } else {
      let checked = "\(summary.counts[.sealed].counting("value")) in \(tables.count.counting("table")) authenticated"
      summary.message =
        (encrypted > 0 ? "encrypted \(encrypted.counting("value")); " : "nothing new to encrypt; ") + checked
      if summary.counts[.skipped] > 0 { summary.message += "; skipped \(summary.counts[.skipped].counting("value"))" }
      summary.hint = "`migrator verify` checks again; `migrator rollback` undoes it; `migrator finalize --yes` ends it"
      if let copies { summary.fail(because: copies, hint: Summary.copiesRemedy) }
    }
    try session.scrub(isDemanded: options.scrubs, amending: &summary)
    return summary
  }

  /// A run that had nothing to do records nothing.
  private func recordValidation(passed: Bool) throws {
    let now = Date().timestamp
    try session.commit { state in
      for table in tables where table.owed.contains(.validate) {
        guard let tally = validated[table.id] else { continue }
        let fields = Dictionary(zip(table.listedFields.map(\.column), tally.fields)) { first, _ in first }
        state.update(table: table.id) {
          $0.validation = ProtectedTable.Validation(time: now, rows: tally.rows, fields: fields)
          $0.updateFields { if fields[$0.column]?[.plaintext] == 0 { $0.library?.isSettled = true } }
          if passed { $0.owed.remove(.validate) }
          if passed { $0.updateFields { if fields[$0.column]?[.skipped] == 0 { $0.markFilled() } } }
        }
      }
      for migration in state.migrations where passed && migration.status == .validating {
        state.update(migration: migration.id) { ($0.status, $0.finishedAt) = (.done, now) }
      }
    }
  }
}
