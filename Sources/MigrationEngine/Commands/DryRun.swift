import FieldCrypto
import Primitives
import StoreAPI
import Wording

/// `run --dry-run`: the real run and its rollback, compared.
package struct DryRun {
  private let options: Run.Options
  private let database: OpenDatabase
  private let snapshotDirectory: URL

  private var ledger: Ledger { database.ledger }
  private var vault: KeyVault { database.vault }
  private var tables: Tables { database.tables }

  /// `open` must give a sandbox, whose changes are thrown away.
  package init(_ options: Run.Options, setup: Setup, open: (Setup) throws -> OpenDatabase) throws {
    var options = options
    options.scrub = .skipped
    self.options = options
    snapshotDirectory = FileManager.default.temporaryDirectory.appending(
      path: "migrator-\(Hex.string(try RandomBytes.draw(8)))")
    var setup = setup
    setup.snapshotDirectory = snapshotDirectory.path
    setup.isDryRun = true
    database = try open(setup)
  }

  /// It refuses more than `rowLimit` rows.
  package func perform(rowLimit: Int?) throws -> Summary {
    defer { try? FileManager.default.removeItem(at: snapshotDirectory) }
    do {
      try database.runner.load()
      // Nobody is kept typing while the sandbox holds locks on the application's tables.
      if !ledger.state.slots.isEmpty { try vault.dataKey() }
      return try attempt(rowLimit: rowLimit)
    } catch let stop as Stop {
      return Summary(.stopped, "the dry run was stopped: \(stop.reason); the database is as it was")
    }
  }

  private func attempt(rowLimit: Int?) throws -> Summary {
    let run = Run(options, in: database)
    let planner = try tables.planner()
    if let summary = run.idleSummary(of: planner) { return summary }
    try admit(planner, rowLimit: rowLimit)

    let isThrowaway = vault.key == nil && ledger.state.key == nil
    if isThrowaway { vault.key = try EncryptionKey.generate() }
    let unfinished = ledger.state.liveMigrations.first { $0.status == .encrypting || $0.status == .prepared }
    let before = try planner.drafts.map { try fingerprint($0, refusesCiphertext: isThrowaway) }

    var summary = try run.attempt()
    guard summary.status == .done else { return summary }
    if let migration = planner.startsMigration ? planner.nextMigration : unfinished?.id {
      let rollback = try rollBack(migration, after: summary)
      guard rollback.status == .done else { return rollback }
    }
    for (draft, before) in zip(planner.drafts, before) {
      guard let part = try difference(in: draft, from: before, comparesSchema: unfinished == nil) else { continue }
      return Summary(
        .failed, "the rollback did not give back the \(part) of \(draft.record.name)", hint: "do not run this policy")
    }
    summary.message =
      "dry run passed: encrypted \(summary.counts[.encrypted].counting("value")), "
      + "rolled back and compared; the database is as it was"
    summary.hint = "`\(command: .run)` does it for real"
    summary.migration = nil
    return summary
  }

  private func admit(_ planner: Planner, rowLimit: Int?) throws {
    let plan = try database.surveyor.survey(planner, measuresAll: true, consent: options.consent).plan
    try plan.blockers.requireNone()
    let rows = plan.tables.map(\.rows).reduce(0, +)
    guard let rowLimit, rows > rowLimit else { return }
    throw MigrationError(
      .usage, "a dry run of \(rows.counting("row")) holds its locks until it ends, and blocks the application",
      hint: "run it on a copy, or add \(option: .yes)")
  }

  private func rollBack(_ migration: Int, after run: Summary) throws -> Summary {
    var undoing = Rollback.Options()
    undoing.migrations = .one(migration)
    undoing.consent = options.consent
    undoing.consent.prefer = .plaintext
    // Values that their owners have sealed stay, as they were before.
    undoing.consent.forgets = run.counts.total(of: [.locked, .forgotten]) > 0
    undoing.isTrial = true
    try database.runner.load()
    let summary = try Rollback(undoing, in: database).attempt()
    try database.runner.load()
    return summary
  }

  private func difference(in draft: TableDraft, from before: UInt128, comparesSchema: Bool) throws -> String? {
    let definition = try tables.refresh(draft.record.name).definition
    if try fingerprint(draft) != before { return "values" }
    let isUntracked = ledger.state[table: draft.record.id] == nil
    return comparesSchema && isUntracked && definition != draft.table.definition ? "schema" : nil
  }

  /// A digest of every column that the application owns, with sealed values opened.
  private func fingerprint(_ draft: TableDraft, refusesCiphertext: Bool = false) throws -> UInt128 {
    var layout = try tables.layout(draft.record.fields.filter { $0.twin == nil }, of: draft.record, for: .fingerprint)
    let ours = draft.record.rewrittenColumns.subtracting(draft.record.fields.filter { $0.twin != nil }.map(\.column))
    layout.include(draft.table.columns.filter { !ours.contains($0.name) && !$0.isGenerated }.map(\.name))
    let sum = Fingerprinter.Sum()
    let tally = try tables.walk(layout, in: .compare, mode: .locked, isSilent: true) { [layout] in
      try Fingerprinter(layout, keyring: $0, addingTo: sum)
    }
    if refusesCiphertext && layout.slots.contains(where: { $0.field.library == nil }) && tally.counts[.foreign] > 0 {
      throw MigrationError(
        .usage, "\(draft.record.name) already holds ciphertext, so the dry run needs its key",
        hint: "use \(option: .keyFile) or set \(option: .keyVariable)")
    }
    for (slot, counts) in zip(layout.slots, tally.fields) where counts[.null] == tally.rows {
      database.reporter.warn(
        Finding(
          .nothingToTry, draft.record.name, slot.field.column, "has no value, so the dry run proves little about it",
          remedy: "add a row with a value to the fixture"))
    }
    return sum.value
  }
}
