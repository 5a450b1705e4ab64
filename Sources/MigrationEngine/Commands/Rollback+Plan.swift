import StoreAPI
import Wording

extension Rollback {
  func plan(_ scope: RollbackScope) throws -> Plan {
    var plan = Plan(engine: tables.catalog.engine, database: tables.catalog.label, batchSize: tables.batchSize)
    plan.blockers = try blockers(in: scope)
    plan.warnings = warnings(in: scope)
    let steps = Planner.steps(behind: scope, state: ledger.state)
    for table in ledger.state.tables where scope.fields[table.id] != nil && tables.catalog.tables[table.name] != nil {
      var entry = try steps.describe(.rollback, table: table, on: tables)
      if plan.blockers.isEmpty {
        entry.rows = try tables.count(tables.layout([], of: table, for: .reading).selection)
        entry.rowsLeft = entry.fields.isEmpty ? 0 : entry.rows
        entry.setBatches(for: entry.rowsLeft, of: plan.batchSize)
      }
      plan.tables.append(entry)
    }
    return plan
  }

  func warnings(in scope: RollbackScope) -> [Finding] { sharedFormats(in: scope) + ownerKeyRemoval(in: scope) }

  private func ownerKeyRemoval(in scope: RollbackScope) -> [Finding] {
    let owned = ledger.state.tables.filter { $0.hasOwners }
    guard let record = ledger.state.ownerKeys, !options.consent.forgets, !record.hasUntrackedValues, !owned.isEmpty,
      owned.allSatisfy({ scope.fields[$0.id, default: []].isSuperset(of: $0.fields.map(\.column)) })
    else { return [] }
    return [
      Finding(
        .ownerKeysTable, record.name, nil,
        "loses the keys that are under the main key, once no field has a value under them",
        remedy: "if the application has sealed anything else under them, add \(option: .forget), which keeps them")
    ]
  }

  private func sharedFormats(in scope: RollbackScope) -> [Finding] {
    ledger.state.tables.flatMap { table in
      table.fields.filter {
        $0.library != nil && $0.source == nil && scope.fields[table.id]?.contains($0.column) == true
      }.map {
        Finding(
          .sharedFormat, table.name, $0.column,
          "is decrypted whole, with any values that the application sealed itself, even before the run",
          remedy: "have the application read \($0.column) as plaintext, and stop sealing it")
      }
    }
  }

  func blockers(in scope: RollbackScope) throws -> [Finding] {
    try ledger.state.tables.flatMap { table -> [Finding] in
      guard let leaving = scope.fields[table.id] else { return [] }
      let fields = table.fields.filter { leaving.contains($0.column) }
      let missing =
        options.consent.forgets ? [] : fields.compactMap { tables.catalog.absence(of: $0, in: table) }.uniqued()
      guard let catalog = tables.catalog.tables[table.name] else { return missing }
      // Full replica identity only matters going forward: a rollback publishes the plaintext in any case.
      let schema = catalog.hazards.filter {
        $0.blocksTable && $0.code != .replicaIdentity
      }
      let present = fields.filter { tables.catalog.absence(of: $0, in: table) == nil }
      var moved: [Finding] = []
      if schema.isEmpty && !options.consent.forgets {
        moved = try present.compactMap { try tables.movedCiphertext(of: $0, in: table) }
      }
      let hazards = schema + present.flatMap { obstacles(to: $0, in: catalog) }
      return hazards.map { $0.finding(in: table.name) } + missing + moved
    }
  }

  /// What would refuse every row. Postgres would also write each refused row to its log.
  private func obstacles(to field: ProtectedField, in table: TableCatalog) -> [Hazard] {
    if field.revertsToOurs && !field.hasSourceBeside { return [] }
    guard table[column: field.column] != nil else {
      return [
        .blocker(
          .missingObject, field.column, .always,
          "was dropped, so there is nowhere to decrypt \(field.storedColumn) into",
          remedy: "ALTER TABLE \(table.name.sql) ADD COLUMN \(SQLText.quote(field.column)) \(field.originalType.sql)")
      ]
    }
    let emptied = [field.twin, field.indexColumn].compactMap(\.self).filter { table[column: $0]?.isNullable == false }
    let gained = table.checks.filter {
      $0.valueReads.contains(field.column) && field.keptChecks?.contains($0.name) != true
    }
    let others = table.hazards.filter { $0.code == .checkConstraint && $0.column == field.column }
    let removals = field.twin == nil ? gained.map { Advice($0.removal) } + others.map(\.remedy) : []
    return emptied.map {
      .blocker(
        .columnConflict, $0, .always, "must accept NULL for a rollback",
        remedy: Advice(table.dialect.nullabilityRemedy(for: $0)))
    }
      + removals.map {
        .blocker(
          .checkConstraint, field.column, .always, "has gained a constraint that its plaintext may not meet", remedy: $0
        )
      }
  }
}
