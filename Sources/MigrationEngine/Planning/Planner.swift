import MigrationPolicy
import StoreAPI
import Wording

/// A pure function from policy, catalog and state to what each table should become.
package struct Planner {
  package private(set) var drafts: [TableDraft] = []
  package private(set) var findings = Findings()
  /// The id of the migration that any new field joins.
  let nextMigration: Int

  /// Those of every table that the policy or the state has.
  private(set) var steps: [any Step] = []

  init(policy: Policy, catalog: Catalog, state: State, ownerCheck: ([ProtectedTable], Catalog, State) -> [Finding])
    throws
  {
    nextMigration = state.preparedMigration?.id ?? (state.migrations.last?.id ?? 0) + 1
    var nextTable = (state.tables.last?.id ?? 0) + 1
    for entry in policy.tables {
      let name = try catalog.resolve(entry.name)
      guard let table = catalog.tables[name], !drafts.contains(where: { $0.record.name == name }) else {
        throw PolicyError("\(name) is listed twice", hint: "merge the two entries", at: entry.name.location)
      }
      let recorded = state.tables.first { $0.name == name }
      let record = recorded ?? ProtectedTable(id: nextTable, name: name, key: [])
      if recorded == nil { nextTable += 1 }
      drafts.append(try TableDraft(entry, table, catalog, from: record, state: state, migration: nextMigration))
    }
    for field in policy.reviewed { try check(field, catalog, state) }
    let fills = FillCheck(drafts: drafts, catalog: catalog, state: state)
    for draft in drafts {
      let hazards = try draft.hazards(in: catalog).compactMap { fills.judge($0, in: draft) }
      for hazard in hazards { findings.add(hazard, in: draft.record.name) }
    }
    findings.blockers += ownerCheck(drafts.map(\.record), catalog, state)
    findings.blockers += NameCheck(drafts: drafts, catalog: catalog, state: state).blockers
    steps = try Self.steps(of: drafts, catalog: catalog, state: state)
    checkUnlistedFields(in: state, catalog)
    checkUnfinishedWork(in: state)
    guard !drafts.isEmpty else {
      findings.warnings.append(.nothingToEncrypt(under: policy))
      return
    }
    for hazard in catalog.hazards where state.liveMigrations.isEmpty || hazard.scope != .alteration {
      findings.add(catalog.finding(for: hazard), blocks: hazard.isBlocker)
    }
  }

  var startsMigration: Bool { drafts.contains { !$0.newFields.isEmpty } }

  /// A misspelled name would pass for the review of a column that nobody has looked at.
  private func check(_ field: ReviewedField, _ catalog: Catalog, _ state: State) throws(PolicyError) {
    guard let table = catalog.tables[try catalog.resolve(field.table)] else { return }
    let dropped = state.tables.first { $0.name == table.name }?.fields.filter { $0.plaintext == .dropped } ?? []
    if dropped.contains(where: { catalog.sameName($0.column, field.name.value) }) { return }
    let column = try catalog.resolve(field.name, in: table).name
    if drafts.contains(where: { $0.record.name == table.name && $0.field(column)?.isListed == true }) {
      throw PolicyError("\(table.name).\(column) is listed twice", hint: "keep one entry", at: field.name.location)
    }
  }

  private func unlistedFields(in state: State) -> [(table: ProtectedTable, field: ProtectedField)] {
    state.tables.flatMap { table in
      let listed = drafts.first { $0.record.id == table.id }?.record.listedFields.map(\.column) ?? []
      return table.fields.filter { !listed.contains($0.column) }.map { (table, $0) }
    }
  }

  private mutating func checkUnlistedFields(in state: State, _ catalog: Catalog) {
    for (table, field) in unlistedFields(in: state) {
      if let missing = catalog.absence(of: field, in: table) {
        findings.warnings.append(missing)
        continue
      }
      findings.warnings.append(
        Finding(
          .fieldNotListed, table.name, field.column,
          "is no longer among the fields that the policy encrypts, and stays encrypted",
          remedy:
            "to decrypt it: \(command: .rollback, .migration("\(field.migration)"), .table("\(table.name.shellWord)"))")
      )
    }
  }

  private mutating func checkUnfinishedWork(in state: State) {
    if state.tables.contains(where: { $0.fields.contains(where: \.isRollingBack) }) {
      findings.warnings.append(
        Finding(
          .rollbackUnfinished, "a rollback is unfinished; a run abandons it and encrypts the policy's fields again",
          remedy: "to finish it instead, repeat the `rollback`, with \(Advice.sameOptions)"))
    }
    guard let unfinished = state.liveMigrations.first(where: { $0.status == .encrypting }) else { return }
    let added = drafts.flatMap { draft in draft.newFields.map { (draft.record.name, $0, "added to") } }
    let removed = unlistedFields(in: state).filter { $0.field.migration == unfinished.id }
    for (table, column, verb) in added + removed.map({ ($0.table.name, $0.field.column, "taken out of") }) {
      findings.blockers.append(
        Finding(
          .policyChanged, table, column, "was \(verb) the policy while migration \(unfinished.id) is unfinished",
          remedy:
            "put the policy back, finish with `\(command: .run)`, then change it; or start over with `\(command: .rollback)`"
        ))
    }
  }
}

extension Finding {
  fileprivate static func nothingToEncrypt(under policy: Policy) -> Finding {
    Finding(
      .nothingToEncrypt,
      "the policy encrypts nothing: "
        + (policy.reviewed.isEmpty ? "it lists no field" : "the `sensitivity` of each field leaves it in plaintext"),
      remedy: policy.reviewed.contains { $0.sensitivity == .medium }
        ? "set `encrypt: medium`, or raise a field to `sensitivity: high`"
        : "list a field whose `sensitivity` is high or medium")
  }
}

extension Planner {
  /// Schemas change in the order of the policy, and rows in that in which the tables were first recorded.
  static func steps(of drafts: [TableDraft], catalog: Catalog, state: State) throws -> [any Step] {
    let listed = try drafts.map { draft in
      let columns = Set(draft.record.listedFields.map(\.column))
      let values = ValueStep(table: draft.record, columns: columns, newColumns: Set(draft.newFields))
      return SchemaStep(values: values, missing: try draft.edits(in: catalog))
    }
    let others = state.tables.filter { table in !drafts.contains { $0.record.id == table.id } }.map {
      SchemaStep(values: ValueStep(table: $0, columns: []))
    }
    return listed + others + (listed + others).map(\.values).sorted { $0.tableID < $1.tableID }
  }

  /// The steps that have brought these fields to where they are, in the order in which they were taken.
  static func steps(behind scope: RollbackScope, state: State) -> [any Step] {
    let values = state.tables.compactMap { table in scope.fields[table.id].map { ValueStep(table: table, columns: $0) }
    }
    return values.map { SchemaStep(values: $0) } + values
  }
}
