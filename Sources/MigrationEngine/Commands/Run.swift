import StoreAPI
import Wording

/// `run`: snapshot, prepare, encrypt, validate and scrub; whichever of them the database still needs.
package final class Run {
  package struct Options: Sendable {
    /// Narrows it to this owner's rows.
    package var owner: String?
    package var takesSnapshot = true
    package var scrub = ScrubChoice.limited
    package var consent = Consent()

    package init() {}
  }

  /// Passes over rows that keep arriving, before the operator is told.
  static let sweeps = 3

  let options: Options
  let runner: Runner
  let ledger: Ledger
  let vault: KeyVault
  let tables: Tables
  let reporter: Reporter
  let snapshots: Snapshots
  let scrubber: Scrubber
  let owners: any Owners
  let surveyor: Surveyor
  let ownRows: OwnRows?

  private(set) var encrypted = 0
  /// Those that were ciphertext already, and needed padding or their owner's key.
  private(set) var sealedAgain = 0
  /// These are by table id.
  private(set) var refused: [Int: Tally] = [:]
  private(set) var validated: [Int: Tally] = [:]

  package init(_ options: Options, in database: OpenDatabase) {
    self.options = options
    runner = database.runner
    ledger = database.ledger
    vault = database.vault
    tables = database.tables
    reporter = database.reporter
    snapshots = database.snapshots
    scrubber = database.scrubber
    owners = database.owners
    surveyor = database.surveyor
    ownRows = options.owner.map { OwnRows(of: $0, in: database) }
  }

  package func perform() throws -> Summary {
    if let ownRows, try ownRows.areUnrecorded() { return try ownRows.encrypt(consent: options.consent) }
    return try runner.perform("run", attempt)
  }

  func attempt() throws -> Summary {
    let planner = try tables.planner()
    if let summary = idleSummary(of: planner) { return summary }
    let drafts = try admit(planner)
    let steps = try Planner.steps(of: drafts, catalog: tables.catalog, state: ledger.state)

    try tables.clearInterruptedScrub()
    // While one is `encrypting` the policy may not change, and a client's store may never see a whole run.
    try adopt(drafts, as: planner.nextMigration, status: vault.scope.isWhole ? .encrypting : .validating)
    try takeSnapshots()
    try prepare(steps.of(.prepare))
    try owners.storeNewKey(snapshots: snapshots)
    try encryptUntilValid(steps.of(.encrypt))
    return try finish()
  }

  /// `prepare`: the run's changes of the schema, and nothing else.
  package func prepareOnly() throws -> Summary {
    try runner.perform("prepare") {
      let planner = try tables.planner()
      if let summary = idleSummary(of: planner) { return summary }
      let drafts = try admit(planner)
      let steps = try Planner.steps(of: drafts, catalog: tables.catalog, state: ledger.state).of(.prepare)
      let isReady = steps.allSatisfy { $0.isDone(in: tables) }
      try adopt(drafts, as: planner.nextMigration, status: .prepared)
      try prepare(steps)
      let hasWork = listedTables.contains { !$0.progress.isValidated }
      var summary = Summary(
        .done, isReady ? "the schema is ready already" : "prepared the schema, and encrypted nothing")
      summary.hint = hasWork ? State.stepAfterPrepare : ledger.state.stepAfterRun
      summary.migration = ledger.state.liveMigrations.last?.id
      return summary
    }
  }

  private func encryptUntilValid(_ steps: [any Step]) throws {
    var unvalidated = listedTables
    var sweeps = 0
    while true {
      try encrypt(steps)
      try validate(unvalidated)
      guard vault.scope.isWhole else { return }
      // What came in just ahead of a new guard is always worth another pass, since nothing more can follow it.
      let slipped = try unvalidated.filter { try isValid($0) && tables.installGuard(on: $0.id) }.map(\.id)
      unvalidated = listedTables.filter { slipped.contains($0.id) || (sweeps < Self.sweeps && needsSweep($0)) }
      if unvalidated.isEmpty { return }
      sweeps += 1
      try ledger.commit { state in
        for table in unvalidated { state.update(table: table.id) { $0.progress.restart() } }
      }
    }
  }

  private func isValid(_ table: ProtectedTable) -> Bool {
    refused[table.id] == nil && validated[table.id]?.counts.total(of: Outcome.faults) == 0
  }

  var listedTables: [ProtectedTable] {
    ledger.state.tables.filter { !$0.listedFields.isEmpty && vault.scope.covers($0) }
  }

  private var context: StepContext {
    StepContext(ledger: ledger, tables: tables, reporter: reporter, consent: options.consent)
  }

  /// One owner's run takes none, since it would be under a key that they do not have.
  private func takeSnapshots() throws {
    for migration in ledger.state.liveMigrations
    where migration.status != .done && migration.status != .prepared && vault.scope.isWhole {
      if migration.snapshot.status == .pending {
        try reporter.phase(.snapshot) {
          try options.takesSnapshot ? snapshots.take(for: migration) : snapshots.skip(migration)
        }
      } else {
        try snapshots.check(migration)
      }
    }
  }

  private func prepare(_ steps: [any Step]) throws {
    guard !steps.allSatisfy({ $0.isDone(in: tables) }) || ledger.state.migrations.last?.status == .encrypting else {
      return try owners.prepare()
    }
    try reporter.phase(.prepare) {
      try owners.prepare()
      for step in steps { _ = try step.apply(in: context) }
    }
  }

  private func encrypt(_ steps: [any Step]) throws {
    let due = steps.filter { !$0.isDone(in: tables) }
    guard !due.isEmpty else { return }
    try reporter.phase(.encrypt) {
      var seals = 0
      var mainKeySeals = 0
      let early = try due.map { try ($0 as? ValueStep)?.applyToFirstRows(in: context)?.counts[.encrypted] ?? 0 }
      for (step, sealedEarly) in zip(due, early) {
        guard var tally = try step.apply(in: context).tally else { continue }
        tally.fields[0][.encrypted] += sealedEarly
        seals += tally.counts[.encrypted]
        sealedAgain += tally.counts[.rotated]
        if ledger.state[table: step.tableID]?.hasOwners == false { mainKeySeals += tally.counts[.encrypted] }
        refused[step.tableID] = tally.counts[.rejected] > 0 ? tally : nil
      }
      if vault.scope.isWhole {
        try ledger.transaction { state in
          try tables.walker.clear([.encrypt, .validate])
          state.finishEncrypting(due.map(\.tableID), mainKeySeals: mainKeySeals)
        }
      }
      encrypted += seals
    }
  }

  private func validate(_ records: [ProtectedTable]) throws {
    try reporter.phase(.validate) {
      for table in records {
        // The key is chosen again, since a row whose key is NULL may have arrived.
        try tables.refresh(table.name)
        let layout = try tables.layout(table.listedFields, of: table, for: .reading, consent: options.consent)
        let tally = try tables.validate(layout, mode: .resumable)
        if vault.scope.isWhole { warnOfUnmatchedPaths(in: layout, after: tally) }
        validated[table.id] = tally
      }
      guard vault.scope.isWhole, try tables.walker.hasCheckpoints(of: .validate) else {
        return tables.walker.forgetUnsaved()
      }
      try ledger.transaction { _ in try tables.walker.clear([.validate]) }
    }
  }

  private func warnOfUnmatchedPaths(in layout: TableLayout, after tally: Tally) {
    for (slot, counts) in zip(layout.slots, tally.fields) where slot.field.paths != nil {
      guard counts[.excluded] > 0, counts[.sealed] + counts.total(of: Outcome.faults) == 0 else { continue }
      reporter.warn(
        Finding(
          .unmatchedPaths, layout.table.name, slot.field.column,
          "has no value that its `paths` select, so nothing in it is encrypted",
          remedy: "compare the paths with a document; names are case-sensitive"))
    }
  }

  /// Whether another pass can put something right. Rows that the database has refused would only be refused again.
  private func needsSweep(_ table: ProtectedTable) -> Bool {
    guard let counts = validated[table.id]?.counts, refused[table.id] == nil else { return false }
    var fixable = Outcome.pending + [.remark(.unmarked)]
    if table.hasOwners { fixable.append(.remark(.staleKey)) }
    if options.consent.assumesPlaintext { fixable += Outcome.statuses([.damaged, .foreign, .alreadyEncrypted]) }
    if options.consent.prefer != nil { fixable.append(.status(.twinDiffers)) }
    if options.consent.prefer == .plaintext { fixable.append(.status(.damaged)) }
    return counts.total(of: fixable) > 0
  }
}
