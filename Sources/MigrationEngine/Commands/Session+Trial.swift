import MigrationPolicy

/// What `plan` would say of one table's entry.
package struct Trial {
  package var warnings: [Finding] = []
  package var blockers: [Finding] = []
  /// By column, the `pad` that it would ask for.
  package var paddings: [String: Int] = [:]
}

extension Session {
  /// Past this many rows, a trial leaves out the checks that would read them all.
  private static let largestMeasuredTable = 20_000

  /// What `plan` would say of one described table, if the policy had this entry for it.
  package func trial(of entry: TablePolicy) throws -> Trial {
    let planner = try Planner(policy: Policy(tables: [entry]), catalog: catalog, state: state)
    guard let draft = planner.drafts.first else { return Trial() }
    // An unfinished migration, or a rename that is yet to be followed, holds up any change of the policy, but only for now.
    func own(_ findings: [Finding]) -> [Finding] {
      findings.filter {
        $0.table == draft.record.name.description && ![.policyChanged, .missingObject].contains($0.code)
      }
    }
    guard own(planner.findings.blockers).isEmpty, let key = draft.key else {
      return Trial(warnings: own(planner.findings.warnings), blockers: own(planner.findings.blockers))
    }
    let access = try store.rows(RowSelection(table: draft.table, key: key))
    defer { access.close() }
    let isSmall = try access.key(atOffset: Self.largestMeasuredTable, in: KeyRange()) == nil
    let survey = try Survey(planner, in: self, measuresAll: false, isBrief: !isSmall)
    return Trial(warnings: own(survey.plan.warnings), blockers: own(survey.plan.blockers), paddings: survey.paddings)
  }
}
