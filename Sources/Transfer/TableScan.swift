import FieldCrypto
import MigrationEngine
import OwnerKeys
import StoreAPI

/// Reads every column of a table's rows, or of those of the scope's owner. The caller holds a consistent read.
package final class TableScan {
  /// What becomes of the fields' values.
  package enum Treatment {
    case verbatim
    /// A value that is still under a previous owner's key moves to the present owner's.
    case underOwnKey
    /// A field's plaintext stands under its own name, and the columns that serve it are left out.
    case opened
  }

  /// It is valid only during the call that is given it.
  package struct Row {
    /// In the order of `columns`.
    package var cells: [Value?]
    /// The cells that hold a value which did not open, and why.
    package var unopened: [(cell: Int, status: ValueStatus)] = []
  }

  /// The outcomes of a value that is not, or not wholly, at hand.
  package static let unopened: [ValueStatus] = [
    .locked, .forgotten, .kept, .misplaced, .damaged, .foreign, .retiredKey, .twinDiffers,
  ]

  /// With only the fields that are present.
  package let table: ProtectedTable
  /// A field's has the type of its plaintext.
  package private(set) var columns: [TableColumn] = []
  /// Whether the last column is SQLite's implicit rowid.
  package let endsWithRowid: Bool
  package let rowCount: Int
  private let tables: Tables
  private let vault: KeyVault
  private let owners: KeyPerOwner
  private let reporter: Reporter
  private let treatment: Treatment
  private let layout: TableLayout
  /// For each of `columns`, its cell in a batch.
  private var cells: [Int] = []
  /// For each field, its place among `columns`.
  private let places: [Int]

  package init(
    _ recorded: ProtectedTable, _ treatment: Treatment, in tables: Tables, vault: KeyVault, owners: KeyPerOwner,
    reporter: Reporter
  ) throws {
    self.treatment = treatment
    self.tables = tables
    self.vault = vault
    self.owners = owners
    self.reporter = reporter
    let described = try tables.refresh(recorded.name)
    var table = recorded
    table.fields = tables.presentFields(of: recorded)
    self.table = table
    var layout = try tables.layout(table.fields, of: table, for: .reading)
    let isOpened = treatment == .opened
    let companions = table.fields.flatMap { [$0.indexColumn, $0.plaintext == .dropped ? nil : $0.twin] }
    var columns = [TableColumn]()
    var cells = [Int]()
    for var column in described.columns where !isOpened || !(companions + [table.versionColumn]).contains(column.name) {
      let slot = layout.slots.first { [$0.field.column, $0.field.twin].contains(column.name) }
      let cell = column.name == slot?.field.storedColumn ? slot?.stored : slot?.source
      cells += cell.map { [$0] } ?? layout.include([column.name])
      if let field = slot?.field, isOpened || column.name == field.column {
        column.name = field.column
        column.type = field.originalType
      }
      columns.append(column)
    }
    // The members of a record whose columns are gone.
    for slot in layout.slots where isOpened && !columns.contains(where: { $0.name == slot.field.column }) {
      columns.append(TableColumn(name: slot.field.column, type: slot.field.originalType))
      cells.append(slot.stored)
    }
    let rowid = isOpened ? nil : try tables.store.loading().implicitRowid(of: table.name)
    endsWithRowid = rowid != nil
    if let rowid {
      columns.append(TableColumn(rowid: rowid.name))
      cells += layout.selection.key.isImplicit ? [0] : layout.include([rowid.name])
    }
    self.layout = layout
    self.columns = columns
    self.cells = cells
    places = layout.slots.map { slot in
      columns.firstIndex { $0.name == (isOpened ? slot.field.column : slot.field.storedColumn) } ?? 0
    }
    rowCount = try tables.count(layout.selection)
  }

  package func forEachRow(_ body: @escaping (Row) throws -> Void) throws -> Tally {
    let keyring = try vault.keyring()
    func reader(_ keyring: any Keyring) throws -> any RowTransform {
      let fields = treatment == .verbatim ? [] : try FieldCodec.all(in: layout, keyring: keyring)
      return EachRow { [self] row, batch, tally in
        guard isWanted(row, of: batch) else { return }
        try body(read(row, of: batch, with: fields, tally: &tally))
        tally.rows += 1
      }
    }
    let transform: any RowTransform
    if let cell = layout.owner, treatment != .verbatim {
      transform = try owners.keyed(reader, ownerCell: cell, storesKeys: false)(StoreTurn(at: tables.store))
    } else {
      transform = try reader(keyring)
    }
    var tally = Tally(fields: layout.slots.count)
    try tables.forEachPage(of: layout.selection, expecting: rowCount) { batch in
      try transform.apply(to: batch, tally: &tally)
      try reporter.advance(.export, in: table.name, by: batch.count, to: tally.rows, of: rowCount)
    }
    return tally
  }

  /// A store's filter is not all that stands between one owner and another's rows.
  private func isWanted(_ number: Int, of batch: RowBatch) -> Bool {
    guard let wanted = layout.selection.owner?.id else { return true }
    return layout.owner.flatMap { batch[number, $0] }?.ownerID == OwnerID(wanted)
  }

  private func read(_ number: Int, of batch: RowBatch, with fields: [FieldCodec], tally: inout Tally) throws -> Row {
    var row = Row(cells: cells.map { batch[number, $0] })
    for (field, place) in zip(fields, places) {
      let outcome = try field.examine(number, in: batch)
      if treatment == .underOwnKey {
        row.cells[place] = try field.resealed(number, in: batch) ?? row.cells[place]
      } else if outcome == .sealed || outcome == .unconverted || field.isPartlySealed {
        row.cells[place] = field.opened
        field.count(.action(.decrypted), in: &tally)
      } else {
        // Some ciphertext stands for NULL: a library's sealed null, or a record without that member.
        let stored = outcome == .null ? nil : field.storedValue(number, in: batch)
        row.cells[place] = field.ownValue(number, in: batch) ?? stored
      }
      guard Self.unopened.contains(outcome) else { continue }
      row.unopened.append((place, outcome))
      field.report(.status(outcome), number, in: batch, to: &tally)
    }
    return row
  }
}
