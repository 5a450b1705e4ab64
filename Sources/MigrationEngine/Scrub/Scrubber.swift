import StoreAPI
import Wording

/// Whether a command scrubs, and how long it may lock a table for that.
package enum ScrubChoice: Sendable {
  /// Within `Limits.maxLock`.
  case limited
  /// Every table, however long it takes.
  case unlimited
  case skipped
}

/// Removes replaced values and keys from the database's files.
package struct Scrubber {
  let ledger: Ledger
  let tables: Tables
  let reporter: Reporter
  let isDryRun: Bool

  private static let longerLock: Advice = "\(option: .maxLock), or any with \(option: .scrub)"
  private static let waiver: Advice = "\(option: .noScrub) ends without it"

  private var limits: Limits { reporter.pacer.limits }

  /// Whether anything needs a scrub.
  var hasWork: Bool { unscrubbedOwnerKeys != nil || scrubbableTables.contains(where: \.progress.needsScrub) }

  /// Scrubs, or ends the command as stopped. `ofEveryTable` covers the tables that need none too, since the application
  /// may have written and replaced plaintext since the last.
  package func scrub(_ choice: ScrubChoice, ofEveryTable: Bool = false, amending summary: inout Summary) throws {
    if choice != .skipped {
      let due = scrubbableTables.filter { ofEveryTable || choice == .unlimited || $0.progress.needsScrub }
      summary.stop(for: try scrub(due, choice, after: summary.counts), locking: Self.longerLock, waiver: Self.waiver)
    }
    warnOfRemainingPlaintext()
  }

  /// Removes replaced and destroyed wraps from the database's files, if there may be any.
  package func scrubOwnerKeys(amending summary: inout Summary) throws {
    summary.stop(for: try scrub([], .limited, after: summary.counts), locking: "\(option: .maxLock)")
  }

  /// Removes replaced records from the database's files, or warns. It comes after the commit, outside any transaction,
  /// and waits only briefly, since the change itself is done.
  @discardableResult
  package func scrub(_ table: StateTable) -> [Finding] {
    let shortfalls = scrub(table, .limited, patience: min(limits.maxWait, 2))
    reporter.warn(shortfalls)
    return shortfalls
  }

  /// Whatever the old key opens must go, from our own records too.
  func scrubAfterRotation(_ choice: ScrubChoice, amending summary: inout Summary) throws {
    let holdingKeys = StateTable.allCases.filter(\.holdsKeys)
    guard choice != .skipped else {
      for table in holdingKeys { scrub(table) }
      return reporter.warn(
        Finding(
          .scrubIncomplete, "the database's files still hold copies of values that the old key opens",
          remedy: "repeat the command without \(option: .noScrub)"))
    }
    let shortfalls = holdingKeys.flatMap { scrub($0, choice, patience: limits.maxWait) }
    reporter.warn(shortfalls)
    try scrub(choice, ofEveryTable: true, amending: &summary)
    summary.stop(for: shortfalls.map { .init($0) }, locking: "\(option: .maxLock)", waiver: Self.waiver)
  }

  package func warnOfRemainingPlaintext() {
    if !isDryRun { reporter.warn(ledger.state.remainingPlaintext) }
  }

  private var scrubbableTables: [ProtectedTable] {
    ledger.state.tables.filter { !$0.fields.isEmpty && tables.catalog.tables[$0.name] != nil }
  }

  private var unscrubbedOwnerKeys: TableName? {
    guard let record = ledger.state.ownerKeys, record.needsScrub, tables.catalog.names.contains(record.name) else {
      return nil
    }
    return record.name
  }

  private func lockLimit(_ choice: ScrubChoice) -> Double? { choice == .unlimited ? nil : limits.maxLock }

  private func scrub(_ due: [ProtectedTable], _ choice: ScrubChoice, after counts: OutcomeCounts) throws -> [ScrubResult
    .Shortfall]
  {
    guard !due.isEmpty || unscrubbedOwnerKeys != nil else { return [] }
    let attempt = ScrubAttempt(
      ledger: ledger, store: tables.store, reporter: reporter, tables: due, ownerKeys: unscrubbedOwnerKeys)
    let shortfalls = try attempt.scrub(lockLimit: lockLimit(choice), after: counts)
    reporter.warn(shortfalls.map(\.finding))
    return shortfalls
  }

  private func scrub(_ table: StateTable, _ choice: ScrubChoice, patience: Double) -> [Finding] {
    let pacer = reporter.pacer
    let deadline = pacer.elapsed + patience
    return tables.store.scrub(table, lockLimit: lockLimit(choice)) { reason in
      guard pacer.elapsed < deadline, (try? pacer.wait(Throttle(reason: .lock, message: reason, seconds: 0.2))) != nil
      else { throw StoreError(.other, reason) }
    }
  }
}

extension Summary {
  /// Names the ways on, with the options that the command has. A command that has failed already keeps its own ending.
  fileprivate mutating func stop(for shortfalls: [ScrubResult.Shortfall], locking flags: Advice, waiver: Advice? = nil)
  {
    guard status == .done, let first = shortfalls.first else { return }
    status = .stopped
    message += "; the scrub could not finish: \(first.finding.message)"
    var ways = shortfalls.map(\.finding.remedy).uniqued().joined(separator: "; ")
    if shortfalls.contains(where: \.needsLongerLock) { ways = "allow a longer lock with \(flags); or, \(ways)" }
    let ending: Advice? = waiver.map { " (\($0))" }
    hint = "\(ways); then repeat the command\(ending ?? "")"
  }
}

extension State {
  /// Where plaintext is known to be, though the fields are encrypted.
  var remainingPlaintext: [Finding] {
    let unscrubbed = tables.filter { $0.progress.needsScrub && $0.fields.contains { !$0.isRollingBack } }
    var files: [Finding] = []
    if !unscrubbed.isEmpty {
      let names = unscrubbed.map(\.name.description).joined(separator: ", ")
      files.append(
        Finding(
          .plaintextRemains, "old plaintext of \(names) remains in the database's files",
          remedy: "`\(command: .run)` removes it, and locks the tables while it does"))
    }
    return files
      + tables.flatMap { table in
        table.fields.filter { $0.twin != nil && $0.plaintext == .kept }.map {
          Finding(
            .plaintextRemains, table.name, $0.column, "still holds its plaintext beside \($0.storedColumn)",
            remedy: "switch the application to \($0.storedColumn), then `\(command: .finalize, .yes)`")
        }
      }
  }
}
