import FieldCrypto
import MigrationPolicy

// What an export and an import need of a session.
extension Session {
  private static let rowsPerPage = 1000

  /// Values that are on their way to another key, or to plaintext, have no one record that describes them.
  package func requireNoRotationOrRollback() throws {
    let isRollingBack = state.tables.contains { $0.fields.contains(where: \.isRollingBack) }
    guard isRollingBack || state.key?.isRotating == true else { return }
    throw MigrationError(
      .usage, "a \(isRollingBack ? "rollback" : "rotation") of \(catalog.label) is unfinished",
      hint: "finish it first: repeat the `\(isRollingBack ? "rollback" : "rotate")`, with its flags")
  }

  /// The passphrase that was given, or one that is typed now.
  package func askForPassphrase() throws -> Passphrase? {
    passphrase = try passphrase ?? prompt()
    return passphrase
  }

  /// The recorded tables that are still there. The fields of the others are named in warnings.
  package func presentTables() -> [ProtectedTable] { state.tables.filter { !presentFields(of: $0).isEmpty } }

  /// The policy's entry for a table, if there is a policy.
  package func policyEntry(for table: TableName) -> TablePolicy? {
    policy?.tables.first { catalog.table(named: $0.name.value) == table }
  }

  /// Names the policy's tables that no run has recorded, and that an export therefore lacks.
  package func warnOfTablesLeftOut() {
    for entry in policy?.tables ?? [] where !entry.fields.isEmpty && (ownerAccess == nil || entry.keyPer != nil) {
      let name = catalog.table(named: entry.name.value) ?? TableName(name: entry.name.value)
      if state.protectedTable(named: name) != nil { continue }
      warn(
        Finding(
          .tableNotExported, name, nil, "is left out: it is in the policy, but no run has encrypted it",
          remedy: "`migrator run`, then export again"))
    }
  }

  /// Shows how far a table is, and throws if the operator has asked to stop.
  package func advance(_ phase: Phase, in table: TableName, by rows: Int, to done: Int, of total: Int) throws {
    pacer.show(Progress(phase: phase, table: table.description, rows: rows, rowsDone: done, rowsTotal: total))
    try checkSignal()
  }

  package func checkSignal() throws { try pacer.checkSignal() }

  /// Within a consistent read, it can also prove that it has missed none.
  package func forEachOwnerKey(isConsistent: Bool = false, _ body: (WrappedOwnerKey) throws -> Void) throws {
    guard let table = try ownerKeyTable()?.catalog else { return }
    let record = ProtectedTable(id: 0, name: table.name, key: ["user_id"])
    var layout = try TableLayout([], of: record, in: table, for: .reading)
    let cells = layout.include(OwnerKeyTable.columns)
    try forEachPage(of: layout.selection, expecting: isConsistent ? count(layout.selection) : nil) { batch in
      for row in 0..<batch.count { try body(WrappedOwnerKey(cells: cells.map { batch[row, $0] })) }
    }
  }

  func count(_ selection: RowSelection) throws -> Int {
    let rows = try store.rows(selection)
    defer { rows.close() }
    return try rows.count()
  }

  /// Unlike a walk, it never repeats a page, so `body` may write what it is given.
  func forEachPage(of selection: RowSelection, expecting count: Int? = nil, _ body: (RowBatch) throws -> Void) throws {
    let rows = try store.rows(selection)
    defer { rows.close() }
    let batch = RowBatch(for: selection)
    var page = Page(range: KeyRange(), limit: Self.rowsPerPage)
    var read = 0
    while true {
      try checkSignal()
      try rows.read(page, into: batch)
      guard let last = batch.lastKey else { break }
      page.range.after = last
      read += batch.count
      try body(batch)
    }
    if let count, read != count { throw MigrationError(reading: read, of: count, rowsIn: selection.table.name) }
  }
}

extension MigrationError {
  /// Pages follow an index, and a count in the same consistent read does not.
  init(reading read: Int, of counted: Int, rowsIn table: TableName) {
    self.init(
      .failed, "\(table) has \(counted.counting("row")), but its key's index leads to \(read.grouped)",
      hint: "the index is out of order or damaged: REINDEX the table, then repeat the command")
  }
}
