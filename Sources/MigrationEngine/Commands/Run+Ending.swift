import Wording

// What a run records at its end, and what it says.
extension Run {
  func finish() throws -> Summary {
    var summary = Summary(.done, "")
    for table in listedTables {
      if let tally = try refused[table.id].map({ try tables.namingDuplicates(in: $0, of: table) }) {
        if vault.scope.isWhole { summary.add(tally) } else { summary.problems += tally.problems }
      }
      if let tally = validated[table.id] { summary.add(tally) }
    }
    summary.counts[.encrypted] = encrypted
    if let owner = vault.scope.access?.owner {
      try conclude(&summary, for: owner)
    } else {
      try conclude(&summary)
    }
    if summary.status != .stopped { try scrubber.scrub(options.scrub, amending: &summary) }
    return summary
  }

  private func conclude(_ summary: inout Summary) throws {
    summary.migration = ledger.state.liveMigrations.last?.id
    try owners.warnOfUnheldKeys(summary.counts)
    let arriving = Outcome.pending + (options.consent.prefer == nil ? [] : [.status(.twinDiffers)])
    let faults = Outcome.faults.filter { !arriving.contains($0) }
    summary.problems.removeAll { !faults.contains($0.kind) }
    let counts = summary.counts
    let isClean = counts.total(of: faults + arriving) == 0
    let copies = isClean ? try tables.objectionToCopies() : nil
    try ledger.commit { $0.recordValidation(validated, passed: isClean && copies == nil, at: Date().timestamp) }

    if counts.total(of: faults) > 0 {
      summary.end(
        .failed, "left as they were: \(counts.listing(faults)); the other values are encrypted",
        hint: counts.remedies(for: faults))
    } else if !isClean {
      summary.end(
        .stopped, "stopped with work left: new rows keep arriving (\(counts.listing(arriving)))",
        hint: "make the application write ciphertext, then repeat the command")
    } else {
      summary.message = encrypted > 0 ? "encrypted \(encrypted.counting("value")); " : "nothing new to encrypt; "
      if sealedAgain > 0 { summary.message += "sealed \(sealedAgain.counting("value")) again; " }
      summary.message += "\(counts[.sealed].counting("value")) in \(listedTables.count.counting("table")) authenticated"
      if counts[.skipped] > 0 { summary.message += "; skipped \(counts[.skipped].counting("value"))" }
      summary.hint = ledger.state.stepAfterRun
      if let copies { summary.fail(because: copies, hint: Summary.copiesRemedy) }
    }
  }

  /// What the whole table still needs, it goes on needing.
  private func conclude(_ summary: inout Summary, for owner: String) throws {
    let faults = Outcome.faults + [.status(.skipped)]
    let counts = summary.counts
    summary.problems.removeAll { !faults.contains($0.kind) }
    summary.message =
      "encrypted \(encrypted.counting("value")) of owner \(owner); \(counts[.sealed].counting("value")) authenticated"
    if counts.total(of: faults) > 0 {
      summary.end(
        .failed, "\(summary.message); left as they were: \(counts.listing(faults))", hint: counts.remedies(for: faults))
    }
    try ledger.commit { state in
      for table in state.tables where table.hasOwners && encrypted > 0 {
        state.update(table: table.id) { $0.progress.leaveOldValues() }
      }
    }
  }
}
