extension Run {
  /// What a run would end with, if the records show that it has nothing to do; otherwise nil.
  ///
  /// It reads the state and the catalog and no row, so it cannot see what was written since the last validation. It
  /// does not claim the runner either, so any number of processes may ask at once.
  package func summaryIfDone() throws -> Summary? {
    guard options.owner == nil else { return nil }
    return try runner.attempting {
      guard ledger.state.key != nil else { return nil }
      try vault.dataKey()
      let planner = try tables.planner()
      guard planner.findings.blockers.isEmpty, !hasWorkLeft, isRecorded(planner),
        planner.steps.allSatisfy({ $0.isDone(in: tables) }),
        planner.drafts.allSatisfy({ $0.record.guardEdits(in: $0.table, for: .validatedRows).isEmpty })
      else { return nil }
      // A field in another library's format has a key of its own, which must be the recorded one too.
      let keyring = try vault.keyring()
      for field in listedTables.flatMap(\.listedFields) { _ = try field.key(in: keyring) }
      reporter.warn(planner.findings.warnings + ledger.state.remainingPlaintext)
      var summary = Summary(.done, "already migrated under this policy; no row was read")
      summary.migration = ledger.state.liveMigrations.last?.id
      return summary
    }
  }

  private var hasWorkLeft: Bool {
    let listedMigrations = Set(listedTables.flatMap(\.listedFields).map(\.migration))
    return ledger.state.migrations.contains { listedMigrations.contains($0.id) && $0.status != .done }
      || listedTables.contains { !$0.progress.isValidated }
      || ledger.state.tables.contains(where: \.isRollingBack)
      || (scrubber.hasWork && options.scrub != .skipped)
  }

  /// Whether a run would store what is stored already.
  private func isRecorded(_ planner: Planner) -> Bool {
    planner.drafts.map(\.record).sorted { $0.id < $1.id } == listedTables && ledger.isStoredAsItIs
  }
}
