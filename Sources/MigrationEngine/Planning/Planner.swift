import MigrationPolicy

/// A pure function from policy, catalog and state to what each table should become.
struct Planner {
  private(set) var drafts: [TableDraft] = []
  private(set) var findings = Findings()
  /// The id of the migration that any new field joins.
  let nextMigration: Int

  init(policy: Policy, catalog: Catalog, state: State) throws {
    nextMigration = (state.migrations.last?.id ?? 0) + 1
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
    for draft in drafts {
      for hazard in try draft.hazards(in: catalog) { findings.add(hazard, in: draft.record.name) }
    }
    findings.blockers += catalog.ownerKeyBlockers(for: drafts.map(\.record), in: state)
    findings.blockers += NameCheck(drafts: drafts, catalog: catalog, state: state).blockers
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
          remedy: "to decrypt it: migrator rollback --migration \(field.migration) --table \(table.name.shellWord)"))
    }
  }

  private mutating func checkUnfinishedWork(in state: State) {
    if state.tables.contains(where: { $0.fields.contains(where: \.isRollingBack) }) {
      findings.warnings.append(
        Finding(
          .rollbackUnfinished, "a rollback is unfinished; a run abandons it and encrypts the policy's fields again",
          remedy: "to finish it instead, repeat the `rollback`, with its flags"))
    }
    guard let unfinished = state.liveMigrations.first(where: { $0.status == .encrypting }) else { return }
    let added = drafts.flatMap { draft in draft.newFields.map { (draft.record.name, $0, "added to") } }
    let removed = unlistedFields(in: state).filter { $0.field.migration == unfinished.id }
    for (table, column, verb) in added + removed.map({ ($0.table.name, $0.field.column, "taken out of") }) {
      findings.blockers.append(
        Finding(
          .policyChanged, table, column, "was \(verb) the policy while migration \(unfinished.id) is unfinished",
          remedy:
            "put the policy back, finish with `migrator run`, then change it; or start over with `migrator rollback`"))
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
