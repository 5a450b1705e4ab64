extension Session {
  /// What a run would end with, if the records show that it has nothing to do; otherwise nil.
  ///
  /// It reads the state and the catalog and no row, so it cannot see what was written since the last validation. It
  /// does not claim the runner either, so any number of processes may ask at once.
  package func settledSummary() throws -> Summary? {
    try attempting {
      guard state.key != nil, options.owner == nil else { return nil }
      _ = try dataKey()
      let planner = try Planner(policy: requirePolicy(), catalog: catalog, state: state)
      guard planner.findings.blockers.isEmpty, !owesWork, try isRecorded(planner), try isSchemaReady(for: planner)
      else { return nil }
      // A field in another library's format has a key of its own, which must be the recorded one too.
      let keyring = try keyring()
      for field in state.tables.flatMap(\.listedFields) { _ = try field.key(in: keyring) }
      for warning in planner.findings.warnings + state.remainingPlaintext { warn(warning) }
      var summary = Summary(.done, "already migrated under this policy; no row was read")
      summary.migration = state.liveMigrations.last?.id
      return summary
    }
  }

  private var owesWork: Bool {
    let listed = state.tables.filter { !$0.listedFields.isEmpty }
    let listedMigrations = Set(listed.flatMap(\.listedFields).map(\.migration))
    return state.migrations.contains { listedMigrations.contains($0.id) && $0.status != .done }
      || listed.contains { !$0.owed.isSubset(of: [.scrub]) }
      || state.tables.contains { $0.fields.contains(where: \.isRollingBack) }
      || (owesScrub && options.scrubs != false)
  }

  /// Whether a run would store what is stored already. `state` alone cannot tell: it has followed the renames.
  private func isRecorded(_ planner: Planner) throws -> Bool {
    let wanted = planner.drafts.map(\.record).sorted { $0.id < $1.id }
    return wanted == state.tables.filter { !$0.listedFields.isEmpty } && state == ledger.state
      && !ledger.isOfEarlierFormat
  }

  private func isSchemaReady(for planner: Planner) throws -> Bool {
    try planner.drafts.allSatisfy { try $0.edits(in: catalog).isEmpty }
      && state.tables.filter(\.listedFields.isEmpty).allSatisfy { table in
        catalog.tables[table.name].map(table.guardEdits)?.isEmpty ?? true
      }
  }
}
