import MigrationEngine
import MigrationPolicy
import StoreAPI

/// What `plan` would say of one described table, if the policy had a certain entry for it.
struct Trial {
  /// Past this many rows, it leaves out the checks that would read them all.
  private static let largestMeasuredTable = 20_000

  private(set) var warnings: [Finding] = []
  private(set) var blockers: [Finding] = []
  /// By column, the `pad` that it would ask for.
  private(set) var paddings: [String: Int] = [:]

  init(of entry: TablePolicy, on tables: Tables, by surveyor: Surveyor) throws {
    let planner = try tables.planner(for: Policy(tables: [entry]))
    guard let draft = planner.drafts.first else { return }
    // An unfinished migration, or a rename that is yet to be followed, holds up any change of the policy, but only for now.
    // What a trigger inserts depends on other tables' entries.
    func own(_ findings: [Finding]) -> [Finding] {
      findings.filter {
        $0.table == draft.record.name.description
          && ![.policyChanged, .missingObject, .triggerFillsField].contains($0.code)
      }
    }
    warnings = own(planner.findings.warnings)
    blockers = own(planner.findings.blockers)
    guard blockers.isEmpty, let key = draft.key else { return }

    let access = try tables.store.rows(RowSelection(table: draft.table, key: key))
    defer { access.close() }
    let isSmall = try access.key(atOffset: Self.largestMeasuredTable, in: KeyRange()) == nil
    let survey = try surveyor.survey(planner, measuresAll: false, isBrief: !isSmall)
    warnings = own(survey.plan.warnings)
    blockers = own(survey.plan.blockers)
    paddings = survey.paddings
  }
}
