import StoreAPI
import Wording

/// `plan`: what a run would do. It writes nothing, and needs no key.
package struct Preview {
  private let runner: Runner
  private let vault: KeyVault
  private let tables: Tables
  private let surveyor: Surveyor

  package init(in database: OpenDatabase) {
    runner = database.runner
    vault = database.vault
    tables = database.tables
    surveyor = database.surveyor
  }

  /// `sample` is a field as `table.column`, and a value that the application has sealed for it.
  package func plan(queries: QueryReview.File? = nil, sample: (field: String, value: [UInt8])? = nil) throws -> Plan {
    try runner.attempting {
      if vault.hasKey { try vault.dataKey() }
      let planner = try tables.planner()
      var plan = try surveyor.plan(planner, measuresAll: true)
      plan.warnings += try QueryReview(of: planner.drafts, in: tables).warnings(with: queries)
      if let sample { try prove(sample.field, by: sample.value, among: planner.drafts, in: &plan) }
      guard plan.blockers.isEmpty else { return plan }
      try addCopies(ofBegunFieldsIn: planner, to: &plan)
      if vault.hasKey { plan.warnings += try planner.drafts.flatMap(unreadableValues) }
      return plan
    }
  }

  private func prove(_ written: String, by sample: [UInt8], among drafts: [TableDraft], in plan: inout Plan) throws {
    for (place, draft) in drafts.enumerated() {
      let names = [draft.entry.name.value, draft.record.name.description, draft.record.name.qualified]
      guard
        let field = draft.record.listedFields.first(where: { field in
          names.contains { tables.catalog.sameName("\($0).\(field.column)", written) }
        })
      else { continue }
      if let objection = try SettingsCheck(in: tables).objection(to: field, in: draft.record.name, sample: sample) {
        plan.blockers = (plan.blockers + [objection]).uniqued()
      } else if let index = plan.tables[place].fields.firstIndex(where: { $0.column == field.column }) {
        plan.tables[place].fields[index].isProven = true
      }
      return
    }
    // What was typed is not repeated: it may be the value, put in the wrong place.
    throw MigrationError(
      .usage, "the sample's field is not one that the policy lists",
      hint: "write it as TABLE.COLUMN, and give the value on standard input")
  }

  /// What `prepare` would do, as statements for the application's own migrations. Throws if a run would be blocked.
  package func script() throws -> [SchemaChange] {
    try runner.attempting {
      let planner = try tables.planner()
      try surveyor.plan(planner, measuresAll: true).blockers.requireNone()
      let keys = try surveyor.owners.creation(for: planner.drafts.map(\.record))
      return try [keys].compactMap(\.self)
        + planner.drafts.flatMap { draft in
          try tables.store.script(for: draft.edits(in: tables.catalog).filter { $0.kind != .guard }, on: draft.table)
        }
    }
  }

  /// A run encrypts what it has begun whatever copies there are, and fails only at its end.
  private func addCopies(ofBegunFieldsIn planner: Planner, to plan: inout Plan) throws {
    let unfinished = tables.state.migrations.filter { $0.status == .encrypting }.map(\.id)
    let search = try CopySearch(of: planner.drafts.map(\.record), in: tables) { $1.migration != planner.nextMigration }
    for copy in try search.sample() {
      if unfinished.contains(copy.original.field.migration) {
        plan.warnings.append(copy.finding)
      } else {
        plan.blockers.append(copy.finding)
      }
    }
  }

  /// The values that a run would have to report, which only the key can tell.
  private func unreadableValues(in draft: TableDraft) throws -> [Finding] {
    let layout = try tables.layout(draft.record.listedFields, of: draft.record, for: .reading)
    if layout.slots.isEmpty { return [] }
    let tally = try tables.validate(layout, mode: .transient)
    let faults = Outcome.statuses(ValueStatus.unreadable + [.twinDiffers])
    return zip(layout.slots, tally.fields).filter { $1.total(of: faults) > 0 }.map { slot, counts in
      let rows = tally.problems.filter { $0.column == slot.field.column && faults.contains($0.kind) }.prefix(5)
      return Finding(
        .unreadableValues, draft.record.name, slot.field.column,
        "has values that a run will leave and report (\(counts.listing(faults))), "
          + "as in row \(rows.map(\.row).joined(separator: ", "))", remedy: counts.remedies(for: faults))
    }
  }
}
