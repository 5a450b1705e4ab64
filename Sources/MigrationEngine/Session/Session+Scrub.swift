extension Session {
  /// Scrubs, or ends the command as stopped. Nil scrubs what is owed, and false nothing. True covers the tables that owe
  /// no scrub too, since the application may have written and replaced plaintext since the last.
  func scrub(isDemanded: Bool?, amending summary: inout Summary) throws {
    if isDemanded != false {
      let tables = isDemanded == true ? scrubbableTables : scrubbableTables.filter { $0.owed.contains(.scrub) }
      let shortfalls = try scrub(tables, after: summary.counts)
      summary.stop(for: shortfalls, locking: "--max-lock, or any with --scrub", waiver: "--no-scrub ends without it")
    }
    warnOfRemainingPlaintext()
  }

  /// Removes replaced and destroyed wraps from the database's files, if there may be any.
  package func scrubOwnerKeys(amending summary: inout Summary) throws {
    summary.stop(for: try scrub([], after: summary.counts), locking: "--max-lock")
  }

  /// Removes replaced records from the database's files, or warns. It comes after the commit, outside any transaction,
  /// and waits only briefly, since the change itself is done.
  package func scrub(_ table: StateTable) {
    for shortfall in scrub(table, patience: min(options.maxWait, 2)) { warn(shortfall) }
  }

  /// The scrub that ends a rotation: whatever the old key opens must go, from our own records too.
  func scrubAfterRotation(amending summary: inout Summary) throws {
    let holdingKeys = StateTable.allCases.filter(\.holdsKeys)
    guard options.scrubs != false else {
      for table in holdingKeys { scrub(table) }
      return warn(
        Finding(
          .scrubIncomplete, "the database's files still hold copies of values that the old key opens",
          remedy: "repeat the command without --no-scrub"))
    }
    let shortfalls = holdingKeys.flatMap { scrub($0, patience: options.maxWait) }
    for shortfall in shortfalls { warn(shortfall) }
    try scrub(isDemanded: true, amending: &summary)
    summary.stop(for: shortfalls.map { .init($0) }, locking: "--max-lock", waiver: "--no-scrub ends without it")
  }

  package func warnOfRemainingPlaintext() {
    for finding in state.remainingPlaintext where !options.isDryRun { warn(finding) }
  }

  /// Whether a scrub of what is owed would have anything to do.
  var owesScrub: Bool { unscrubbedOwnerKeys != nil || scrubbableTables.contains { $0.owed.contains(.scrub) } }

  private var scrubbableTables: [ProtectedTable] {
    state.tables.filter { !$0.fields.isEmpty && catalog.tables[$0.name] != nil }
  }

  private var unscrubbedOwnerKeys: TableName? {
    guard let record = state.ownerKeys, record.owesScrub, catalog.names.contains(record.name) else { return nil }
    return record.name
  }

  private func scrub(_ tables: [ProtectedTable], after counts: OutcomeCounts) throws -> [ScrubResult.Shortfall] {
    guard !tables.isEmpty || unscrubbedOwnerKeys != nil else { return [] }
    let shortfalls = try Scrubber(session: self, tables: tables, ownerKeys: unscrubbedOwnerKeys).scrub(after: counts)
    for shortfall in shortfalls { warn(shortfall.finding) }
    return shortfalls
  }

  private func scrub(_ table: StateTable, patience: Double) -> [Finding] {
    let deadline = pacer.elapsed + patience
    return store.scrub(table, lockLimit: options.scrubLockLimit) { reason in
      guard pacer.elapsed < deadline, (try? pacer.wait(Throttle(reason: .lock, message: reason, seconds: 0.2))) != nil
      else { throw StoreError(.other, reason) }
    }
  }
}

extension Summary {
  /// Names the ways on, with the flags that the command has. A command that has failed already keeps its own ending.
  fileprivate mutating func stop(for shortfalls: [ScrubResult.Shortfall], locking flags: String, waiver: String? = nil)
  {
    guard status == .done, let first = shortfalls.first else { return }
    status = .stopped
    message += "; the scrub could not finish: \(first.finding.message)"
    var ways = shortfalls.map(\.finding.remedy).uniqued().joined(separator: "; ")
    if shortfalls.contains(where: \.needsLongerLock) { ways = "allow a longer lock with \(flags); or, \(ways)" }
    hint = "\(ways); then repeat the command" + (waiver.map { " (\($0))" } ?? "")
  }
}

extension State {
  /// Where plaintext is known to be, though the fields are encrypted.
  var remainingPlaintext: [Finding] {
    let unscrubbed = tables.filter { $0.owed.contains(.scrub) && $0.fields.contains { !$0.isRollingBack } }
    let files =
      unscrubbed.isEmpty
      ? []
      : [
        Finding(
          .plaintextRemains,
          "old plaintext of \(unscrubbed.map(\.name.description).joined(separator: ", ")) remains in the database's files",
          remedy: "`migrator run` removes it, and locks the tables while it does")
      ]
    return files
      + tables.flatMap { table in
        table.fields.filter { $0.twin != nil && $0.plaintext == .kept }.map {
          Finding(
            .plaintextRemains, table.name, $0.column, "still holds its plaintext beside \($0.storedColumn)",
            remedy: "switch the application to \($0.storedColumn), then `migrator finalize --yes`")
        }
      }
  }
}
