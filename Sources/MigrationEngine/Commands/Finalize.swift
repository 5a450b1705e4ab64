import StoreAPI
import Wording

/// `finalize`: verifies, empties the plaintext beside each twin, scrubs, and deletes the snapshots.
package struct Finalize {
  package struct Options: Sendable {
    /// Narrows it to this owner's rows.
    package var owner: String?
    package var prefer: Consent.Side?
    package var dropsColumns = false
    package var scrub = ScrubChoice.limited

    package init() {}
  }

  private let options: Options
  private let runner: Runner
  let ledger: Ledger
  private let vault: KeyVault
  let tables: Tables
  let reporter: Reporter
  private let snapshots: Snapshots
  private let scrubber: Scrubber
  private let verifier: Verify
  private let keyRelease: KeyRelease
  private let ownRows: OwnRows?
  private var consent = Consent()

  package init(_ options: Options, in database: OpenDatabase) {
    self.options = options
    runner = database.runner
    ledger = database.ledger
    vault = database.vault
    tables = database.tables
    reporter = database.reporter
    snapshots = database.snapshots
    scrubber = database.scrubber
    verifier = Verify(Verify.Options(), in: database)
    keyRelease = KeyRelease(in: database)
    ownRows = options.owner.map { OwnRows(of: $0, in: database) }
    consent.prefer = options.prefer
  }

  package func perform() throws -> Summary {
    guard let ownRows else { return try runner.perform("finalize", attempt) }
    guard !options.dropsColumns else { throw MigrationError(.usage, "a column is not one owner's to drop") }
    return try ownRows.finalize(prefer: options.prefer, scrub: options.scrub)
  }

  private func attempt() throws -> Summary {
    guard !ledger.state.liveMigrations.isEmpty else { return try finishWithNothingEncrypted() }
    try vault.dataKey()
    try blockers().requireNone()

    var summary = try verifyAndEmpty()
    guard summary.status == .done else { return summary }
    let undropped = options.dropsColumns ? try twinned.flatMap(dropPlaintextColumns) : []
    try scrubber.scrub(options.scrub, ofEveryTable: true, amending: &summary)
    guard summary.status == .done else { return summary }

    summary.message += "; deleted \(try deleteSnapshots().counting("snapshot"))"
    summary.hint = "let earlier backups, replicas and archived write-ahead logs expire, since they hold old plaintext"
    try objectToPlaintext(amending: &summary)
    if !undropped.isEmpty {
      reporter.warn(undropped)
      summary.end(
        .failed, "\(summary.message); \(undropped.count.counting("column")) could not be dropped",
        hint: "see the warnings, then repeat the command")
    }
    return summary
  }

  private func verifyAndEmpty() throws -> Summary {
    var summary = Summary(.done, "")
    // Emptying only starts after a verification has passed, so a resumed one need not wait for another.
    if try !tables.walker.hasCheckpoints(of: .empty) {
      summary = try verify(
        tolerating: [.remark(.twinRefilled)] + (options.prefer == nil ? [] : [.status(.twinDiffers)]))
      guard summary.status == .done else { return summary }
      if options.prefer == .plaintext { try followErasures() }
    }
    guard !twinned.isEmpty else { return summary }

    var emptying = Summary(.done, "")
    for tally in try emptyTwins() { emptying.add(tally, only: [.action(.emptied), .action(.rejected)]) }
    if emptying.counts[.rejected] > 0 {
      let rows = emptying.counts[.rejected].counting("row")
      summary = Summary(.failed, "\(rows) could not be emptied", hint: Outcome.action(.rejected).remedy)
      summary.problems = emptying.problems
      return summary
    }
    summary = try verify(tolerating: [])
    for table in twinned where summary.status == .done { _ = try tables.installGuard(on: table.id) }
    guard summary.status == .done, emptying.counts[.emptied] > 0 else { return summary }
    summary.counts[.emptied] = emptying.counts[.emptied]
    summary.message += "; emptied \(emptying.counts[.emptied].counting("plaintext value"))"
    return summary
  }

  private func finishWithNothingEncrypted() throws -> Summary {
    var summary = Summary(.done, "nothing is recorded as encrypted")
    try keyRelease.perform(KeyRelease.Terms(), amending: &summary)
    guard summary.status == .done else { return summary }
    summary.message = "nothing is encrypted; deleted \(try deleteSnapshots().counting("snapshot"))"
    if let unmet = try tables.objectionToUnmetPolicy(sparingUndone: true) {
      summary.fail(because: unmet, hint: Summary.unmetPolicyRemedy)
    }
    return summary
  }

  /// Once emptying has begun, NULL beside a twin no longer says that the application has erased the value.
  private func followErasures() throws {
    for table in twinned {
      let layout = try tables.layout(twins(of: table), of: table, for: .sealing, consent: consent)
      try tables.walk(layout, in: .encrypt, mode: .transient) { try Encryptor(layout, keyring: $0) }
    }
  }

  /// What is out of the operator's reach holds up none of the work, but is plaintext all the same.
  private func objectToPlaintext(amending summary: inout Summary) throws {
    if summary.counts[.skipped] > 0 {
      let values = summary.counts[.skipped].counting("value")
      summary.fail(
        because: "plaintext remains in \(values) of owners who hold their keys", hint: Outcome.status(.skipped).remedy)
    } else if let unmet = try tables.objectionToUnmetPolicy(sparingUndone: false) {
      summary.fail(because: unmet, hint: Summary.unmetPolicyRemedy)
    } else if tables.policy != nil, let copies = try tables.objectionToCopies() {
      // Only a policy can say that a copy has been reviewed.
      summary.fail(because: copies, hint: Summary.copiesRemedy)
    }
  }

  private var twinned: [ProtectedTable] { ledger.state.tables.filter { !twins(of: $0).isEmpty } }

  func twins(of table: ProtectedTable) -> [ProtectedField] {
    tables.presentFields(of: table).filter { $0.twin != nil && $0.plaintext != .dropped }
  }

  private func blockers() throws -> [Finding] {
    let unfinished = ledger.state.liveMigrations.compactMap { migration -> Finding? in
      let message = "migration \(migration.id) is unfinished"
      return switch migration.status {
      case .prepared, .encrypting: Finding(.twinNotFinal, message, remedy: "finish it with `\(command: .run)`")
      case .rollingBack:
        Finding(.rollbackUnfinished, message, remedy: "repeat the `rollback`, with \(Advice.sameOptions)")
      default: nil
      }
    }
    return try unfinished + twinned.flatMap(blockers) + twinned.flatMap(unfilledIndexes)
      + ledger.state.tables.flatMap(tables.lostEnforcement)
  }

  private func blockers(toEmptying table: ProtectedTable) -> [Finding] {
    guard let catalog = tables.catalog.tables[table.name] else { return [] }
    let columns = twins(of: table).map(\.column)
    let readers = catalog.hazards.filter {
      $0.isBlocker && $0.scope == .inPlaceOrEmptied && columns.contains($0.column ?? "")
    }
    return (readers + catalog.unpublishedColumns(of: twins(of: table))).map {
      Finding($0.code, table.name, $0.column, $0.predicate, remedy: $0.remedy)
    }
  }

  /// Until the application has filled its own blind index, the plaintext is all that finds a row and keeps it unique.
  private func unfilledIndexes(of table: ProtectedTable) throws -> [Finding] {
    guard let catalog = tables.catalog.tables[table.name] else { return [] }
    return try twins(of: table).compactMap { field in
      guard let (column, backfill) = field.applicationsIndex(in: catalog) else { return nil }
      let isUnfilled = "length(CAST(\(SQLText.quote(field.column)) AS text)) > 0 AND \(SQLText.quote(column)) IS NULL"
      guard try tables.store.hasRows(in: catalog, where: isUnfilled) else { return nil }
      return Finding(
        .twinNotFinal, table.name, field.column, "has values with no blind index in \(column)",
        remedy: "have the application fill it, with \(backfill)")
    }
  }

  private func verify(tolerating tolerated: [Outcome]) throws -> Summary {
    try verifier.verification(comparesSnapshots: false, tolerating: tolerated + [.status(.skipped)], consent: consent)
      .summary
  }

  func empty(_ table: ProtectedTable, mode: Walk.Mode) throws -> Tally {
    let layout = try tables.layout(twins(of: table), of: table, for: .emptying, consent: consent)
    return try tables.walk(layout, in: .empty, mode: mode) { try Encryptor(layout, keyring: $0, emptiesTwins: true) }
  }

  private func emptyTwins() throws -> [Tally] {
    try reporter.phase(.empty) {
      try ledger.commit { $0.beginEmptying(twinned.map(\.id)) }
      let tallies = try twinned.map { try empty($0, mode: .resumable) }
      try ledger.transaction { _ in try tables.walker.clear([.empty]) }
      return tallies
    }
  }

  private func deleteSnapshots() throws -> Int { try ledger.state.migrations.count(where: snapshots.discard) }
}
