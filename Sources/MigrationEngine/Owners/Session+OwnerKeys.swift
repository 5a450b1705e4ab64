import FieldCrypto

extension Session {
  /// Nil while there is none.
  package func ownerKeyTable() throws -> OwnerKeyTable? {
    let name = catalog.ownerKeysName(in: state)
    guard let described = try catalog.tables[name] ?? (catalog.names.contains(name) ? refresh(name) : nil) else {
      return nil
    }
    let missing = OwnerKeyTable.columns.filter { described[column: $0] == nil }
    guard missing.isEmpty else { throw MigrationError(blockers: [described.lacking(missing)]) }
    return OwnerKeyTable(catalog: described, store: store)
  }

  /// What a run has to do before it can store an owner's key.
  func creationOfOwnerKeys(for tables: [ProtectedTable]) -> SchemaChange? {
    let name = catalog.ownerKeysName(in: state)
    let types = tables.compactMap { table in table.ownerColumn.flatMap { catalog.tables[table.name]?[column: $0]?.type }
    }
    return types.isEmpty || catalog.tables[name] != nil ? nil : store.creation(ofOwnerKeys: name, ownerTypes: types)
  }

  /// Makes the table or adopts it, if any table has owners.
  package func prepareOwnerKeys() throws {
    guard state.ownerKeys == nil, state.tables.contains(where: \.hasOwners) else { return }
    var creation: SchemaChange?
    try transaction { creation = try adoptOwnerKeys(in: &$0) }
    try refresh(catalog.ownerKeysName(in: state))
    if let creation { pacer.emit(.schemaChanged(creation)) }
  }

  /// Records the table, and returns its creation if there was none. The caller holds the transaction.
  @discardableResult
  func adoptOwnerKeys(in state: inout State) throws -> SchemaChange? {
    let creation = creationOfOwnerKeys(for: state.tables)
    _ = try creation.map(store.apply)
    state.ownerKeys = OwnerKeysRecord(name: catalog.ownerKeysName(in: state), isAdopted: creation == nil)
    return creation
  }

  /// Removes the keys that we hold, and the table if it is ours and nobody else's key is in it.
  func releaseOwnerKeys() throws {
    guard let record = state.ownerKeys else { return }
    let drop = SchemaChange(on: record.name, [], statements: ["DROP TABLE \(record.name.sql)"], lock: "exclusive")
    var isDropped = false
    do {
      try transaction { state in
        state.ownerKeys = nil
        guard let table = try ownerKeyTable() else { return }
        for id in state.key?.allIDs ?? [] { try table.remove(.under(id)) }
        isDropped = try !record.isAdopted && table.count() == 0
        if isDropped { _ = try store.apply(drop) }
      }
      if isDropped { pacer.emit(.schemaChanged(drop)) }
    } catch let error as StoreError where !error.isTransient {
      warn(
        Finding(
          .schemaNotRestored, record.name, nil, "keeps its keys: \(error.message)",
          remedy: "no field needs them now, so you may remove them"))
    }
  }

  /// Replaces the rows of `user_keys` for which `rewrap` gives another, and returns how many.
  @discardableResult
  package func rewrapOwnerKeys(
    of owner: String? = nil, _ rewrap: @escaping (WrappedOwnerKey) throws -> WrappedOwnerKey?
  ) throws -> Tally {
    guard let table = try ownerKeyTable()?.catalog else { return Tally(fields: 1) }
    let record = ProtectedTable(id: 0, name: table.name, key: ["user_id"], ownerColumn: "user_id")
    var layout = try TableLayout([], of: record, in: table, for: .reading)
    let cells = [layout.owner ?? 0] + layout.include(Array(OwnerKeyTable.columns.dropFirst()), writable: true)
    if let owner { layout.narrow(toOwner: owner) }
    try commit { $0.ownerKeys?.owesScrub = true }
    return try walker.run(
      Walk(phase: .rotate, layout: layout, mode: .transient) { _ in
        Rewrapper(table: table, cells: cells, rewrap: rewrap)
      })
  }

  /// Says how many owners' rows were passed over.
  func warnOfUnheldKeys(_ counts: OutcomeCounts) throws {
    guard counts.total(of: Outcome.unheld) > 0, let owners = try ownerCounts()?.locked else { return }
    warn(
      Finding(
        .ownersSkipped,
        "values were left as they are (\(counts.listing(Outcome.unheld))); "
          + "\(owners.counting("owner")) \(owners == 1 ? "has" : "have") a key that is not ours to open",
        remedy: counts.remedies(for: Outcome.unheld)))
  }
}

extension State {
  /// Whether no field is under an owner's key any more, and nothing that a rollback has stopped tracking can be.
  var hasIdleOwnerKeys: Bool {
    ownerKeys?.hasUntrackedValues == false && tables.allSatisfy { !$0.hasOwners || $0.fields.isEmpty }
  }
}
