extension Session {
  /// What `run` would do. It writes nothing, and needs no key.
  package func plan() throws -> Plan {
    try attempting {
      if hasKey { _ = try dataKey() }
      let planner = try Planner(policy: requirePolicy(), catalog: catalog, state: state)
      var plan = try plan(planner, measuresAll: true)
      guard plan.blockers.isEmpty else { return plan }
      // A run encrypts what it has begun whatever copies there are, and fails only at its end.
      let unfinished = state.migrations.filter { $0.status == .encrypting }.map(\.id)
      let search = try CopySearch(of: planner.drafts.map(\.record), under: policy, in: self) {
        $1.migration != planner.nextMigration
      }
      for copy in try search.sample() {
        if unfinished.contains(copy.original.field.migration) {
          plan.warnings.append(copy.finding)
        } else {
          plan.blockers.append(copy.finding)
        }
      }
      if hasKey { plan.warnings += try planner.drafts.flatMap(unreadableValues) }
      return plan
    }
  }

  /// With every check that comes before a run's first write.
  func plan(_ planner: Planner, measuresAll: Bool) throws -> Plan {
    let survey = try Survey(planner, in: self, measuresAll: measuresAll)
    var plan = survey.plan
    let walkable = planner.drafts.filter { survey.ciphertext[$0.record.name] != nil }.map(\.record.id)
    let search = try CopySearch(of: planner.drafts.map(\.record), under: policy, in: self) {
      walkable.contains($0.id) && $1.migration == planner.nextMigration
    }
    if hasKey && plan.blockers.isEmpty {
      plan.blockers += try KeyCheck(session: self).blockers(for: planner, after: survey)
    }
    plan.blockers += try search.sample().map(\.finding)
    plan.warnings += search.warnings
    return plan
  }

  /// The values that a run would have to report, which only the key can tell.
  private func unreadableValues(in draft: TableDraft) throws -> [Finding] {
    let layout = try layout(draft.record.listedFields, of: draft.record, for: .reading)
    if layout.slots.isEmpty { return [] }
    let tally = try validate(layout, mode: .transient)
    let faults = Outcome.unreadable + [.twinDiffers]
    return zip(layout.slots, tally.fields).filter { $1.total(of: faults) > 0 }.map { slot, counts in
      let rows = tally.problems.filter { $0.column == slot.field.column && faults.contains($0.kind) }.prefix(5)
      return Finding(
        .unreadableValues, draft.record.name, slot.field.column,
        "has values that a run will leave and report (\(counts.listing(faults))), "
          + "as in row \(rows.map(\.row).joined(separator: ", "))", remedy: counts.remedies(for: faults))
    }
  }
}
