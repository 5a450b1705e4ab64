/// Holds a planner's work against the data, and so makes a plan of it.
package struct Surveyor {
  let tables: Tables
  let owners: any Owners
  let snapshotDirectory: String?
  let isDryRun: Bool

  /// A run that only resumes does not measure again, so that it starts at its checkpoint.
  package func survey(_ planner: Planner, measuresAll: Bool, isBrief: Bool = false, consent: Consent = Consent()) throws
    -> Survey
  {
    var survey = Survey(planner, of: tables, isBrief: isBrief, consent: consent)
    for draft in planner.drafts { try survey.add(draft, measures: measuresAll || draft.needsFirstPass) }
    let creation = try owners.creation(for: planner.drafts.map(\.record))
    survey.finish(creatingOwnerKeys: creation, snapshotDirectory: snapshotDirectory ?? tables.catalog.snapshotDirectory)
    return survey
  }

  /// With every check that comes before a run's first write.
  func plan(_ planner: Planner, measuresAll: Bool, consent: Consent = Consent()) throws -> Plan {
    let survey = try survey(planner, measuresAll: measuresAll, consent: consent)
    var plan = survey.plan
    let walkable = planner.drafts.filter { survey.ciphertext[$0.record.name] != nil }.map(\.record.id)
    let search = try CopySearch(of: planner.drafts.map(\.record), in: tables) {
      walkable.contains($0.id) && $1.migration == planner.nextMigration
    }
    if !consent.assumesPlaintext {
      let check = try SettingsCheck(in: tables)
      plan.blockers += try planner.drafts.filter { walkable.contains($0.record.id) }.flatMap(check.blockers)
    }
    if tables.vault.hasKey && plan.blockers.isEmpty {
      plan.blockers += try keyCheck(consent).blockers(for: planner, after: survey)
    }
    plan.blockers += try search.sample().map(\.finding)
    plan.warnings += search.warnings
    return plan
  }

  func keyCheck(_ consent: Consent) -> KeyCheck { KeyCheck(tables: tables, consent: consent, isDryRun: isDryRun) }
}
