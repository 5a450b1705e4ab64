import Wording

/// `verify`: authenticates every value that the database has recorded as protected. It writes nothing.
package struct Verify {
  package struct Options: Sendable {
    /// Narrows it to this owner's rows.
    package var owner: String?
    /// Reads every column of the database, for copies of the fields' values.
    package var seeksCopies = false

    package init() {}
  }

  private let options: Options
  private let runner: Runner
  private let vault: KeyVault
  private let tables: Tables
  private let reporter: Reporter
  private let snapshots: Snapshots
  private let owners: any Owners
  private let ownRows: OwnRows?

  private var state: State { tables.state }

  package init(_ options: Options, in database: OpenDatabase) {
    self.options = options
    runner = database.runner
    vault = database.vault
    tables = database.tables
    reporter = database.reporter
    snapshots = database.snapshots
    owners = database.owners
    ownRows = options.owner.map { OwnRows(of: $0, in: database) }
  }

  package func perform() throws -> Verification {
    do {
      if let ownRows, try ownRows.areUnrecorded() { return try ownRows.verify() }
      return try runner.attempting(describesTables: true, attempt)
    } catch let stop as Stop {
      return Verification(
        status: .stopped, message: "stopped before every value was checked: \(stop.reason)",
        hint: "`verify` starts over each time; `\(command: .run)` validates with checkpoints",
        warnings: reporter.warnings)
    }
  }

  private func attempt() throws -> Verification {
    if let owner = options.owner { try owners.enterScope(of: owner, in: state.tables, makesKey: false) }
    var result = try verification(comparesSnapshots: vault.scope.isWhole)
    if result.status == .done, let unmet = try tables.objectionToUnmetPolicy(sparingUndone: true) {
      result.fail("\(result.message), but \(unmet)", hint: Summary.unmetPolicyRemedy)
    }
    let lost = vault.scope.isWhole ? state.tables.flatMap(tables.lostEnforcement) : []
    reporter.warn(lost)
    if result.status == .done, let first = lost.first {
      result.fail("\(result.message), but \(first.message)", hint: first.remedy)
    }
    if options.seeksCopies, result.status == .done, let copies = try tables.objectionToCopies(readingEverything: true) {
      result.fail("\(result.message), but \(copies)", hint: Summary.copiesRemedy)
    }
    if result.status == .failed && !state.liveMigrations.isEmpty {
      tables.ledger.remark(on: "verify", status: result.status.rawValue, counts: result.counts, result.message)
    }
    result.warnings = reporter.warnings
    return result
  }

  func verification(comparesSnapshots: Bool, tolerating tolerated: [Outcome] = [], consent: Consent = Consent()) throws
    -> Verification
  {
    guard !state.liveMigrations.isEmpty else {
      return Verification(
        status: .failed, message: "nothing in \(tables.catalog.label) is recorded as encrypted",
        hint: "check \(option: .database); `\(command: .run)` encrypts the policy's fields")
    }
    _ = try vault.keyring()
    var result = Verification()
    var unchecked = 0
    try reporter.phase(.validate) {
      for table in state.tables where vault.scope.covers(table) {
        unchecked += try check(table, consent: consent, adding: &result)
      }
    }
    result.problems.removeAll { tolerated.contains($0.kind) }
    if comparesSnapshots {
      let differing = try rowsDifferingFromSnapshots()
      for index in result.tables.indices {
        result.tables[index].rowsDifferingFromSnapshot = differing[result.tables[index].table]
      }
    }
    try owners.warnOfUnheldKeys(result.counts)
    judge(&result, unchecked: unchecked, tolerating: tolerated)
    return result
  }

  /// Returns how many of the table's fields could not be checked.
  private func check(_ table: ProtectedTable, consent: Consent, adding result: inout Verification) throws -> Int {
    let present = tables.presentFields(of: table)
    guard !present.isEmpty else { return table.listedFields.count }
    let layout = try tables.layout(present, of: table, for: .reading, consent: consent)
    var unchecked = table.listedFields.count - layout.slots.count(where: \.field.isListed)
    guard !layout.slots.isEmpty else { return unchecked }

    let tally = try tables.validate(layout, mode: .transient)
    for (slot, counts) in zip(layout.slots, tally.fields) where counts[.sealed] == 0 {
      guard let moved = try tables.movedCiphertext(of: slot.field, in: table) else { continue }
      reporter.warn(moved)
      unchecked += 1
    }
    let fields = zip(layout.slots, tally.fields).map { Verification.Field(column: $0.field.column, counts: $1) }
    result.tables.append(Verification.Table(table: table.name.description, rows: tally.rows, fields: fields))
    result.counts = result.counts + tally.counts
    result.problems += tally.problems
    return unchecked
  }

  private func judge(_ result: inout Verification, unchecked: Int, tolerating tolerated: [Outcome]) {
    let counts = result.counts
    let faults = (Outcome.faults + [.status(.skipped)]).filter { !tolerated.contains($0) }
    let unopened = Outcome.statuses([.locked, .forgotten])
    result.message = "\(counts[.sealed].counting("value")) in \(result.tables.count.counting("table")) authenticated"
    if counts.total(of: unopened) > 0 { result.message += "; \(counts.listing(unopened)) could not be opened" }
    if counts.total(of: faults) > 0 {
      result.fail("found \(counts.listing(faults)); \(result.message)", hint: counts.remedies(for: faults))
    } else if unchecked > 0 {
      result.fail(
        "\(unchecked.counting("field")) could not be checked; \(result.message)",
        hint: "see the warnings; an unfinished migration needs `\(command: .run)`")
    }
    if result.status == .failed && state.migrations.contains(where: { $0.status == .rollingBack }) {
      result.hint = "a rollback is unfinished: repeat it, with \(Advice.sameOptions)"
    }
  }

  /// By the table's name.
  private func rowsDifferingFromSnapshots() throws -> [String: Int] {
    let migrations = state.liveMigrations.filter { $0.snapshot.status == .ready }
    guard !migrations.isEmpty else { return [:] }
    return try reporter.phase(.compare) {
      var differing: [String: Int] = [:]
      for migration in migrations {
        let tallies = try snapshots.read(migration) { reader in
          try SnapshotWindow.walk(reader, of: migration, in: tables, phase: .compare, fields: tables.presentFields) {
            try SnapshotComparer($0, keyring: $1, window: $2)
          }
        }
        for table in state.tables {
          guard let tally = tallies?[table.id] else { continue }
          differing[table.name.description, default: 0] += tally.counts[.differsFromSnapshot]
        }
      }
      return differing
    }
  }
}
