import StoreAPI
import Wording

/// Where in a batch each part of a table's fields lies.
package struct TableLayout {
  package enum Purpose {
    case reading
    /// The fields' own columns, before anything was added.
    case snapshot
    /// The same, with the conditions that choose their rows.
    case sampling
    /// The stored values alone, with nothing that a run adds beside them.
    case fingerprint
    case sealing
    case opening
    case emptying
  }

  /// One field's cells.
  package struct Slot {
    package var field: ProtectedField
    package var stored: Int
    /// The plaintext beside a twin.
    package var source: Int?
    var index: Int?
    var condition: Int?
    var rowKey: [Int] = []
  }

  let table: ProtectedTable
  package private(set) var selection: RowSelection
  package private(set) var slots: [Slot] = []
  private(set) var version: Int?
  /// The cell that names a row's owner.
  package private(set) var owner: Int?
  var consent = Consent()

  /// Columns that a run has not added yet are left out, and with a missing twin its field.
  package init(
    _ fields: [ProtectedField], of table: ProtectedTable, in catalog: TableCatalog, for purpose: Purpose,
    key: WalkKey? = nil
  ) throws {
    guard let key = key ?? catalog.walkKey(preferring: table.key, avoiding: table.rewrittenColumns) else {
      throw MigrationError(
        .failed, "\(table.name) no longer has a key to page by",
        hint: "give it a primary key, or a unique index on NOT NULL columns")
    }
    self.table = table
    selection = RowSelection(table: catalog, key: key, writesPlaintext: purpose == .opening)
    let writes = [.sealing, .opening, .emptying].contains(purpose)
    let readsOwnColumns = purpose == .snapshot || purpose == .sampling
    if !readsOwnColumns, let column = table.ownerColumn {
      guard catalog[column: column] != nil else {
        throw MigrationError(
          .failed, "\(table.name) no longer has \(column), which named its rows' owners",
          hint: "if it was renamed, give the new name in the policy's `key_per`")
      }
      owner = key.names.firstIndex(of: column) ?? select(column, writable: false)
      selection.restsOnOtherTables = true
    }
    for var field in fields {
      if purpose == .fingerprint { field.indexColumn = nil }
      if readsOwnColumns {
        slots.append(Slot(field: field, stored: select(field.column, as: field.originalType, writable: false)))
      } else if catalog[column: field.storedColumn] != nil {
        slots.append(slot(for: field, writes: writes, writesSource: purpose == .opening || purpose == .emptying))
      }
    }
    if purpose == .snapshot || purpose == .fingerprint { return }
    version = existing(table.versionColumn).map { select($0, writable: writes) }
    for index in slots.indices where purpose != .opening || slots[index].field.hasNoMarker {
      guard let condition = slots[index].field.condition else { continue }
      if !selection.conditions.contains(condition) { selection.conditions.append(condition) }
      slots[index].condition = selection.conditions.firstIndex(of: condition).map {
        key.columns.count + selection.columns.count + $0
      }
    }
  }

  /// Reads further columns.
  @discardableResult
  package mutating func include(_ columns: [String], writable: Bool = false) -> [Int] {
    for index in slots.indices { slots[index].condition? += columns.count }
    return columns.map { select($0, writable: writable) }
  }

  package mutating func narrow(toOwner id: String?, loosely: Bool = false) {
    selection.matchesOwnerLoosely = loosely
    selection.owner = id.flatMap { id in table.ownerColumn.map { ($0, id) } }
  }

  mutating func followStorage() { selection.isInStorageOrder = selection.key.isScattered && !selection.key.isImplicit }

  mutating func narrow(to condition: String) { selection.filter = condition }

  mutating func narrow(to row: RowKey) { selection.row = row }

  private mutating func slot(for field: ProtectedField, writes: Bool, writesSource: Bool) -> Slot {
    let type = field.twin == nil ? field.originalType : nil
    let record = slots.first { field.member != nil && $0.field.twin == field.twin }
    var slot = Slot(field: field, stored: record?.stored ?? select(field.storedColumn, as: type, writable: writes))
    if field.twin != nil, let source = existing(field.column) {
      slot.source = select(source, as: field.originalType, writable: writesSource)
    }
    slot.index = existing(field.indexColumn).map { select($0, writable: writes) }
    if field.bind == .row {
      slot.rowKey = field.rowKey.map { selection.key.names.firstIndex(of: $0) ?? select($0, writable: false) }
    }
    return slot
  }

  private func existing(_ column: String?) -> String? { column.flatMap { selection.table[column: $0]?.name } }

  private mutating func select(_ name: String, as type: ColumnType? = nil, writable: Bool) -> Int {
    selection.columns.append(RowSelection.Column(name: name, originalType: type, isWritable: writable))
    return selection.key.columns.count + selection.columns.count - 1
  }
}

extension RowBatch {
  func version(ofRow row: Int, at column: Int) -> Int? {
    let range = cell(row, column).range
    return range.count == 1 ? Int(bytes[range.lowerBound]) - Int(UInt8(ascii: "0")) : nil
  }

  func setVersion(ofRow row: Int, at column: Int, to version: UInt8) {
    edit(row, column) { bytes in
      bytes.append(UInt8(ascii: "0") + version)
      return .int
    }
  }
}
