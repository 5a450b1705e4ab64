import FieldCrypto
import StoreAPI
import Wording

extension Tables {
  private static let rowsPerPage = 1000

  /// Where these fields lie in a batch of the rows that are in the vault's scope.
  package func layout(
    _ fields: [ProtectedField], of table: ProtectedTable, for purpose: TableLayout.Purpose, consent: Consent = Consent()
  ) throws -> TableLayout {
    var fields = fields
    for index in fields.indices where consent.prefer == .ciphertext { fields[index].isSwitched = true }
    var layout = try TableLayout(fields, of: table, in: catalog.tables[table.name] ?? refresh(table.name), for: purpose)
    layout.consent = consent
    layout.narrow(toOwner: vault.scope.access?.owner)
    return layout
  }

  /// Takes a table's rows, or a range of them, through a transform. Each job makes one of its own.
  /// A walk that only reads a whole table, or holds its lock, ends in a claim, and so is held to a count.
  @discardableResult
  package func walk(
    _ layout: TableLayout, in phase: Phase, mode: Walk.Mode = .resumable, over range: KeyRange? = nil,
    isSilent: Bool = false, making transform: @escaping Owners.TransformMaker
  ) throws -> Tally {
    let keyring = try vault.keyring()
    var walk = Walk(phase: phase, layout: layout, mode: mode, isSilent: isSilent) { _ in try transform(keyring) }
    // A checkpoint would speak for the other owners' rows too.
    if mode == .resumable && !vault.scope.isWhole { walk.mode = .transient }
    // A batch then fills a few pages, and not one for each row. Both passes are followed by another, which goes by the key.
    if walk.mode == .resumable && range == nil && [.encrypt, .decrypt].contains(phase) { walk.layout.followStorage() }
    if let cell = layout.owner {
      let owners = ownersFeature.init(ledger: ledger, vault: vault, tables: self, reporter: reporter)
      walk.makeTransform = try owners.keyed(transform, ownerCell: cell, storesKeys: walk.writes)
    }
    if !walk.writes { walk.vouchingKey = try keyring.key(for: .values, id: nil, owner: nil) }
    guard range == nil, !walk.writes || mode == .locked || mode == .fenced else {
      return try walker.run(walk, over: range)
    }
    let isIndexChecked = walker.checkedKeys[layout.table.name] == layout.selection.key
    let count = RowCount(of: layout.selection, in: store)
    var tally = Tally(fields: layout.slots.count)
    func prove() throws { tally = try count.proving(isIndexChecked: isIndexChecked) { try walker.run(walk) } }
    if layout.selection.key.isMoving && mode != .locked && !walk.writes {
      // A row that the application writes meanwhile could move behind the walk.
      try store.withConsistentRead(of: [layout.table.name], prove)
    } else {
      try prove()
    }
    return tally
  }

  func validate(_ layout: TableLayout, mode: Walk.Mode, phase: Phase = .validate) throws -> Tally {
    try walk(layout, in: phase, mode: mode) { try Validator(layout, keyring: $0) }
  }

  package func count(_ selection: RowSelection) throws -> Int {
    let rows = try store.rows(selection)
    defer { rows.close() }
    return try rows.count()
  }

  /// Unlike a walk, it never repeats a page, so `body` may write what it is given.
  package func forEachPage(of selection: RowSelection, expecting count: Int? = nil, _ body: (RowBatch) throws -> Void)
    throws
  {
    let rows = try store.rows(selection)
    defer { rows.close() }
    let batch = RowBatch(for: selection)
    var page = Page(range: KeyRange(), limit: Self.rowsPerPage)
    var read = 0
    while true {
      try reporter.checkSignal()
      try rows.read(page, into: batch)
      guard let last = batch.lastKey else { break }
      page.range.after = last
      read += batch.count
      try body(batch)
    }
    if let count, read != count { throw MigrationError(reading: read, of: count, rowsIn: selection.table.name) }
  }

  /// Goes by no key, and ends early if the operator asks to stop.
  func search(_ search: Search, visit: (Int, Value) throws -> Bool) throws {
    try store.search(search) { position, value in
      try reporter.checkSignal()
      return try visit(position, value)
    }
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
