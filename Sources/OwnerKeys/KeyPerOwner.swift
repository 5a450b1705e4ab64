import FieldCrypto
import MigrationEngine
import StoreAPI
import Wording

/// A key for each owner, in the table `user_keys`: what the engine asks of it.
package struct KeyPerOwner: Owners {
  let ledger: Ledger
  let vault: KeyVault
  let tables: Tables
  let reporter: Reporter

  var state: State { ledger.state }
  var catalog: Catalog { tables.catalog }

  package init(ledger: Ledger, vault: KeyVault, tables: Tables, reporter: Reporter) {
    self.ledger = ledger
    self.vault = vault
    self.tables = tables
    self.reporter = reporter
  }

  package init(in database: OpenDatabase) {
    self.init(ledger: database.ledger, vault: database.vault, tables: database.tables, reporter: database.reporter)
  }

  package static func tableName(in catalog: Catalog, state: State) -> TableName { catalog.ownerKeysName(in: state) }

  package static func blockers(for records: [ProtectedTable], in catalog: Catalog, state: State) -> [Finding] {
    catalog.ownerKeyBlockers(for: records, in: state)
  }

  /// Nil while there is none.
  package func keyTable() throws -> OwnerKeyTable? {
    let name = catalog.ownerKeysName(in: state)
    guard catalog.tables[name] != nil || catalog.names.contains(name) else { return nil }
    let described = try catalog.tables[name] ?? tables.refresh(name)
    let missing = OwnerKeyColumns.all.filter { described[column: $0] == nil }
    guard missing.isEmpty else { throw MigrationError(blockers: [described.lacking(missing)]) }
    return try OwnerKeyTable(described, in: tables.store)
  }

  package func keyed(_ transform: @escaping TransformMaker, ownerCell: Int, storesKeys: Bool) throws -> (StoreTurn)
    throws -> any RowTransform
  {
    let main = try vault.keyring()
    let table = try keyTable()?.catalog
    let access = vault.scope.access
    return { turn in
      let source = try OwnerKeySource(main: main, table: table, access: access, turn: turn)
      return OwnedRows(source, ownerCell: ownerCell, storesKeys: storesKeys, making: transform)
    }
  }

  package func creation(for records: [ProtectedTable]) throws -> SchemaChange? {
    let name = catalog.ownerKeysName(in: state)
    let types = records.compactMap { table in
      table.ownerColumn.flatMap { catalog.tables[table.name]?[column: $0]?.type }
    }
    guard !types.isEmpty, catalog.tables[name] == nil else { return nil }
    return try tables.store.keepingOwnerKeys().creation(ofOwnerKeys: name, ownerTypes: types)
  }

  package func prepare() throws {
    guard state.ownerKeys == nil, state.tables.contains(where: \.hasOwners) else { return }
    var creation: SchemaChange?
    try ledger.transaction { creation = try adoptKeyTable(in: &$0) }
    try tables.refresh(catalog.ownerKeysName(in: state))
    if let creation { reporter.announce([creation]) }
  }

  package func storeNewKey(snapshots: Snapshots) throws {
    guard let access = vault.scope.access else { return }
    if let row = access.newRow { try ledger.transaction { _ in try store(row) } }
    if access.key != nil { reporter.warn(OwnerSnapshots(of: access.owner, among: snapshots, state: state).kept) }
  }

  package func storeNewKeyUnrecorded() throws {
    if let row = vault.scope.access?.newRow { try tables.store.transaction { try store(row) } }
  }

  /// Records the table, and returns its creation if there was none. The caller holds the transaction.
  @discardableResult
  package func adoptKeyTable(in state: inout State) throws -> SchemaChange? {
    let creation = try creation(for: state.tables)
    _ = try creation.map(tables.store.apply)
    state.ownerKeys = OwnerKeysRecord(name: catalog.ownerKeysName(in: state), isAdopted: creation == nil)
    return creation
  }

  /// The old key stays in its owner's row, for the values that an application may yet seal under it.
  package func move(to mainKey: EncryptionKey, keepsKeys: Bool) throws -> Tally {
    let source = try OwnerKeySource(main: vault.keyring(), table: nil, access: nil, turn: StoreTurn(at: tables.store))
    return try rewrap { row in
      guard row.mainKeyID != mainKey.id, let key = try source.unwrap(row) else { return nil }
      return try source.wrap(keepsKeys ? key : key.successor(), for: row.ownerID)
    }
  }

  package func releasedKeys() throws -> (KeyID) throws -> Bool {
    guard let table = try keyTable(), let main = state.key?.allIDs else { return { _ in false } }
    var known: [KeyID: Bool] = [:]
    return { id in
      if known.count > 10_000 { known = [:] }
      let isOurs = try known[id] ?? (table.row(holding: id)?.mainKeyID.map(main.contains) == true)
      known[id] = isOurs
      return isOurs
    }
  }

  package func release() throws {
    guard let record = state.ownerKeys else { return }
    let drop = SchemaChange(on: record.name, [], statements: ["DROP TABLE \(record.name.sql)"], lock: "exclusive")
    var isDropped = false
    do {
      try ledger.transaction { state in
        state.ownerKeys = nil
        guard let table = try keyTable() else { return }
        for id in state.key?.allIDs ?? [] { try table.remove(.under(id)) }
        isDropped = try !record.isAdopted && table.count() == 0
        if isDropped { _ = try tables.store.apply(drop) }
      }
      if isDropped { reporter.announce([drop]) }
    } catch let error as StoreError where !error.isTransient {
      reporter.warn(
        Finding(
          .schemaNotRestored, record.name, nil, "keeps its keys: \(error.message)",
          remedy: "no field needs them now, so you may remove them"))
    }
  }

  package func counts() throws -> Status.Owners? {
    guard state.ownerKeys != nil, let table = try keyTable() else { return nil }
    let inUse = state.key.map { [$0.id] + $0.earlier.filter { $0.retiredAt == nil }.map(\.id) } ?? []
    let held = try inUse.map { try table.count(.under($0)) }.reduce(0, +)
    return Status.Owners(held: held, locked: try table.count() - held)
  }

  package func warnOfUnheldKeys(_ counts: OutcomeCounts) throws {
    let unheld = Outcome.statuses(ValueStatus.unheld)
    guard counts.total(of: unheld) > 0, let owners = try self.counts()?.locked else { return }
    reporter.warn(
      Finding(
        .ownersSkipped,
        "values were left as they are (\(counts.listing(unheld))); "
          + "\(owners.counting("owner")) \(owners == 1 ? "has" : "have") a key that is not ours to open",
        remedy: counts.remedies(for: unheld)))
  }

  /// Replaces the rows of `user_keys` for which `change` gives another, and counts them.
  func rewrap(of owner: String? = nil, _ change: @escaping (WrappedOwnerKey) throws -> WrappedOwnerKey?) throws -> Tally
  {
    guard let table = try keyTable()?.catalog else { return Tally(fields: 1) }
    let record = ProtectedTable(id: 0, name: table.name, key: ["user_id"], ownerColumn: "user_id")
    var layout = try TableLayout([], of: record, in: table, for: .reading)
    let cells = [layout.owner ?? 0] + layout.include(Array(OwnerKeyColumns.all.dropFirst()), writable: true)
    if let owner { layout.narrow(toOwner: owner) }
    if try tables.store.mayReadState() { try ledger.commit { $0.ownerKeys?.needsScrub = true } }
    let walk = Walk(phase: .rotate, layout: layout, mode: .transient) { _ in
      Rewrapper(table: table, cells: cells, rewrap: change)
    }
    return try tables.walker.run(walk)
  }

  /// Within a consistent read, it can also prove that it has missed none.
  package func forEachKey(isConsistent: Bool = false, _ body: (WrappedOwnerKey) throws -> Void) throws {
    guard let table = try keyTable()?.catalog else { return }
    var layout = try TableLayout(
      [], of: ProtectedTable(id: 0, name: table.name, key: ["user_id"]), in: table, for: .reading)
    let cells = layout.include(OwnerKeyColumns.all)
    try tables.forEachPage(of: layout.selection, expecting: isConsistent ? tables.count(layout.selection) : nil) {
      batch in
      for row in 0..<batch.count { try body(WrappedOwnerKey(cells: cells.map { batch[row, $0] })) }
    }
  }

  /// The caller holds the transaction.
  private func store(_ row: WrappedOwnerKey) throws {
    guard let table = try keyTable() else {
      throw MigrationError(
        .usage, "there is no table for owners' keys", hint: "have the operator `\(command: .prepare)` the database")
    }
    // After a lost connection, the row may be there already.
    guard try table.add([row]) || table.row(of: row.owner)?.keyID == row.keyID else {
      throw MigrationError(.failed, "owner \(row.owner) has just been given another key", hint: "repeat the command")
    }
  }
}
