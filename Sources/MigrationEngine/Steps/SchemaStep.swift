import StoreAPI

/// Gives a table the columns, indexes and guard that its fields need. Undone, it puts the schema back.
struct SchemaStep: Step {
  let phase = Phase.prepare
  /// The step that it makes room for, and that has to be wholly undone before it is.
  let values: ValueStep
  /// What the schema lacks. Nil for a table that the policy does not list, which can only lose its guard.
  var missing: [SchemaEdit]?

  var tableID: Int { values.tableID }

  func isDone(in tables: Tables) -> Bool {
    edits(in: tables).isEmpty && tables.state[table: tableID]?.edits.contains { $0.followUp != nil } != true
  }

  func describe(_ direction: Plan.Direction, in entry: inout Plan.Table, on tables: Tables) throws {
    guard let catalog = tables.catalog.tables[values.table.name] else { return }
    guard direction == .run else {
      entry.changes = try tables.store.changes(for: inverses(in: catalog), on: catalog)
      return
    }
    // The guard is shown as it will end up.
    entry.changes = try tables.store.changes(for: edits(in: tables).filter { $0.kind != .guard }, on: catalog)
    let guardEdits = missing == nil ? edits(in: tables) : values.table.guardEdits(in: catalog, for: .validatedRows)
    for var change in try tables.store.changes(for: guardEdits, on: catalog) {
      if change.edits.contains(where: { !$0.isUndo }) { change.lock += ", once the table is validated" }
      entry.changes.append(change)
    }
  }

  func apply(in context: StepContext) throws -> StepResult {
    try context.reporter.pacer.checkStop()
    try context.tables.followUp(on: tableID)
    if let table = context.ledger.state[table: tableID] {
      try context.tables.apply(edits(in: context.tables), to: table)
    }
    return StepResult()
  }

  private func edits(in tables: Tables) -> [SchemaEdit] {
    if let missing { return missing }
    guard let table = tables.state[table: tableID], table.listedFields.isEmpty else { return [] }
    return tables.catalog.tables[table.name].map { table.guardEdits(in: $0, for: .unvalidatedRows) } ?? []
  }

  private func inverses(in catalog: TableCatalog) -> [SchemaEdit] {
    var marked = values.table
    marked.updateFields { if values.columns.contains($0.column) { $0.isRollingBack = true } }
    let edits =
      marked.guardEdits(in: catalog, for: .unvalidatedRows)
      + values.table.edits(undoneWith: values.columns).map(\.inverse)
    return edits.filter { !$0.isOfColumn || catalog[column: $0.name] != nil }
  }
}
