import StoreAPI
import Wording

/// `rollback`: decrypts in place and restores the schema.
package final class Rollback {
  package struct Options: Sendable {
    /// Narrows it to this owner's rows, and leaves the schema.
    package var owner: String?
    package var migrations = RollbackScope.Migrations.latest
    /// Narrows it to these tables.
    package var tables: [String] = []
    /// Narrows it to the fields that are gone, and so decrypts nothing.
    package var isOfMissingFields = false
    package var restoresDamaged = false
    /// Decrypts, and leaves the columns and indexes for an application that still names them.
    package var keepsSchema = false
    /// Removes the state once nothing is recorded in it.
    package var purges = false
    /// Lets go of the keys even though columns that no policy lists hold ciphertext under them.
    package var ignoresUnlisted = false
    package var consent = Consent()
    /// For a dry run, whose copy may hold ciphertext of the application's own.
    var isTrial = false

    package init() {}
  }

  let options: Options
  let ledger: Ledger
  let vault: KeyVault
  let tables: Tables
  let reporter: Reporter
  let snapshots: Snapshots
  private let runner: Runner
  private let keyRelease: KeyRelease
  private let owners: any Owners

  var summary = Summary(.done, "")
  var context: StepContext
  /// Chosen once, so that a reconnection cannot move on to an older migration.
  private var scope: RollbackScope?
  /// Where the operator has said that values only look like ciphertext.
  private var lookalikeColumns: [TableName: Set<String>] = [:]
  /// Those that hold the application's own ciphertext again.
  private var revertedColumns: [TableName: Set<String>] = [:]

  package init(_ options: Options, in database: OpenDatabase) {
    self.options = options
    ledger = database.ledger
    vault = database.vault
    tables = database.tables
    reporter = database.reporter
    snapshots = database.snapshots
    runner = database.runner
    owners = database.owners
    keyRelease = KeyRelease(in: database)
    context = StepContext(ledger: ledger, tables: tables, reporter: reporter, consent: options.consent)
    context.keepsIndexes = options.keepsSchema
  }

  package func perform() throws -> Summary { try runner.perform("rollback", attempt) }

  /// What it would do. That writes nothing, and needs no key.
  package func plan() throws -> Plan {
    try runner.attempting { try plan(RollbackScope(options, state: ledger.state, catalog: tables.catalog)) }
  }

  func attempt() throws -> Summary {
    if let owner = options.owner { try enterScope(of: owner) }
    let scope = try scope ?? RollbackScope(options, state: ledger.state, catalog: tables.catalog)
    self.scope = scope
    summary = Summary(.done, "")
    let steps = Planner.steps(behind: scope, state: ledger.state)
    guard let owner = options.owner else { return try undoInTurn(steps, of: scope) }

    try blockers(in: scope).requireNone()
    for table in ledger.state.tables where table.hasOwners { _ = tables.presentFields(of: table) }
    // Should the owner's rows be deleted next, their plaintext would stay in the files.
    try ledger.commit { state in
      for table in state.tables where table.hasOwners { state.update(table: table.id) { $0.progress.leaveOldValues() } }
    }
    for tally in try decrypt(steps).values { summary.add(tally) }
    return try finish(for: owner)
  }

  /// The fields being rolled back whose columns are there.
  func leavingFields(of table: ProtectedTable) -> [ProtectedField] {
    table.fields.filter {
      scope?.fields[table.id]?.contains($0.column) == true && tables.catalog.absence(of: $0, in: table) == nil
    }
  }

  /// A field that was converted has earlier migrations behind it.
  private func undoInTurn(_ steps: [any Step], of scope: RollbackScope) throws -> Summary {
    let hasEarlier = ledger.state.tables.contains { table in
      table.fields.contains { scope.fields[table.id]?.contains($0.column) == true && $0.revertsToOurs }
    }
    let result = try undo(steps, of: scope)
    guard hasEarlier, result.status == .done, !options.keepsSchema else { return result }
    guard options.migrations == .all || options.isOfMissingFields else {
      for table in ledger.state.tables where table.progress.isValidated && scope.fields[table.id] != nil {
        try tables.refresh(table.name)
        _ = try tables.installGuard(on: table.id)
      }
      return result
    }
    for name in ledger.state.tables.map(\.name) where tables.catalog.tables[name] != nil { try tables.refresh(name) }
    let next = try RollbackScope(options, state: ledger.state, catalog: tables.catalog)
    self.scope = next
    return try undoInTurn(Planner.steps(behind: next, state: ledger.state), of: next)
  }

  private func undo(_ steps: [any Step], of scope: RollbackScope) throws -> Summary {
    guard !steps.isEmpty else { return try releaseKeys(after: nothingToDo()) }
    summary.migration = scope.migrations.last
    // Even with nothing to decrypt: the SQL that restores a schema is made from the state, which the key vouches for.
    if ledger.state.key != nil || !scope.migrations.isEmpty { try vault.dataKey() }
    try blockers(in: scope).requireNone()
    for field in ledger.state.tables.flatMap(leavingFields) {
      for form in field.lineage.prefix(options.migrations == .all ? .max : 2) { _ = try form.key(in: vault.keyring()) }
    }
    if try twinsDiffer() || holdsUnmarkedDamage(in: scope) { return failure("nothing was changed") }
    try begin(scope)

    var tallies = try decrypt(steps)
    for tally in tallies.values { summary.add(tally, only: Outcome.undone + [.status(.kept)]) }
    try consultSnapshots(scope, tallies: &tallies)
    for table in ledger.state.tables {
      if let tally = tallies[table.id] {
        summary.add(try tables.namingDuplicates(in: tally, of: table), only: Outcome.leftovers)
      }
    }
    if options.keepsSchema && !hasLeftovers { return try finishKeepingSchema(steps) }
    let unrestored = hasLeftovers ? [] : try restoreSchema(steps)
    if hasLeftovers { return failure("the schema, the state and the key are kept") }
    return try finish(unrestored: unrestored)
  }

  private var hasLeftovers: Bool { summary.counts.total(of: Outcome.leftovers) > 0 }

  private func enterScope(of owner: String) throws {
    let owned = ledger.state.tables.filter(\.hasOwners)
    try owners.enterScope(of: owner, in: owned, makesKey: false)
    guard let guarded = owned.first(where: { tables.catalog.tables[$0.name]?.hasGuard == true }) else { return }
    throw MigrationError(
      .usage, "\(guarded.name) has a guard, which refuses plaintext",
      hint: "set `guard: false` and run, or start with a `\(command: .rollback)` of everyone's rows")
  }

  /// Looked for before the first write, so that the operator decides with everything still in place.
  private func twinsDiffer() throws -> Bool {
    guard options.consent.prefer == nil else { return false }
    for table in ledger.state.tables {
      let twins = leavingFields(of: table).filter { $0.twin != nil && !$0.isRollingBack }
      guard !twins.isEmpty else { continue }
      let layout = try tables.layout(twins, of: table, for: .reading)
      guard !layout.slots.isEmpty else { continue }
      summary.add(try tables.validate(layout, mode: .transient, phase: .compare), only: [.status(.twinDiffers)])
    }
    return summary.counts[.twinDiffers] > 0
  }

  /// Marks the fields, and takes the guard off them before any plaintext is written.
  private func begin(_ scope: RollbackScope) throws {
    try tables.clearInterruptedScrub()
    if !options.isTrial { reporter.warn(warnings(in: scope)) }
    for table in ledger.state.tables {
      let fields = leavingFields(of: table).filter { options.consent.assumesPlaintext || $0.holdsLookalikes }
      lookalikeColumns[table.name, default: []].formUnion(fields.map(\.column))
      revertedColumns[table.name, default: []].formUnion(
        leavingFields(of: table).filter { $0.source?.isForeign == true }.map(\.column))
    }
    var state = ledger.state
    state.beginRollback(of: scope, consent: options.consent)
    if state == ledger.state {
      try ledger.commit { _ in }
    } else {
      try ledger.transaction {
        try tables.walker.clear([.encrypt, .validate, .empty])
        $0 = state
      }
    }
    for table in ledger.state.tables where scope.fields[table.id] != nil {
      if let catalog = tables.catalog.tables[table.name] {
        try tables.apply(table.guardEdits(in: catalog, for: .unvalidatedRows), to: table)
      }
    }
  }

  /// Returns the tallies by table id.
  func decrypt(_ steps: [any Step]) throws -> [Int: Tally] {
    try reporter.phase(.decrypt) {
      var tallies: [Int: Tally] = [:]
      for step in steps.of(.encrypt) { tallies[step.tableID] = try step.undo(in: context).tally }
      // With leftovers, the next rollback must look at every row again. Without, only the last sweep is left.
      if vault.scope.isWhole && tallies.values.contains(where: { $0.counts.total(of: Outcome.leftovers) > 0 }) {
        try ledger.transaction { _ in try tables.walker.clear([.decrypt]) }
      }
      return tallies
    }
  }

  /// Tables go in the reverse of the order in which they were changed, so that a view over two of them passes back
  /// through the same types. Returns what could not be restored.
  private func restoreSchema(_ steps: [any Step]) throws -> [Finding] {
    try reporter.phase(.restore) {
      try steps.of(.prepare).reversed().flatMap { step in
        let result = try step.undo(in: context)
        if let sweep = result.tally { summary.add(sweep, only: Outcome.leftovers + Outcome.undone) }
        return result.unrestored
      }
    }
  }

  func releaseKeys(after summary: Summary) throws -> Summary {
    var summary = summary
    let purges = try options.purges && ledger.state.tables.isEmpty && tables.store.hasState()
    if !options.isTrial {
      let terms = KeyRelease.Terms(
        destroysState: purges, ignoresUnlisted: options.ignoresUnlisted, forgets: options.consent.forgets,
        lookalikes: lookalikeColumns, applicationsColumns: purges ? [:] : revertedColumns)
      try keyRelease.perform(terms, amending: &summary)
    }
    if purges && summary.status == .done { try purge(amending: &summary) }
    return summary
  }
}
