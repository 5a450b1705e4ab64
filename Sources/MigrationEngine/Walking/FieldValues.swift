import FieldCrypto
import LibraryFormats
import StoreAPI

/// Reads the plaintext of some fields of a table, in the rows that their `when` chooses.
struct FieldValues {
  /// A field's position, and one of its values.
  typealias Visit = (Int, Value) -> Void

  private static let stretches = 10

  private let tables: Tables
  private let opens: Bool
  private let columns: [String]
  /// Nil if there is nothing to read.
  private let layout: TableLayout?

  /// Unless it `opens` them, which takes the key, encrypted values are passed over.
  init(_ fields: [ProtectedField], of table: ProtectedTable, in tables: Tables, opens: Bool) throws {
    self.tables = tables
    self.opens = opens
    columns = fields.map(\.column)
    let described = tables.catalog.tables[table.name]
    let present = fields.filter { described?[column: opens ? $0.storedColumn : $0.column] != nil }
    layout = present.isEmpty ? nil : try tables.layout(present, of: table, for: opens ? .reading : .sampling)
  }

  /// Reads about that many rows, and returns how many, or nil if they were all. Under an integer key they are spread
  /// from the first row to the last; under any other they are the first.
  @discardableResult
  func sample(rows limit: Int, _ visit: Visit) throws -> Int? {
    guard let layout else { return nil }
    let rows = try tables.store.rows(layout.selection)
    defer { rows.close() }
    guard let last = try rows.lastKey() else { return nil }
    if try rows.key(atOffset: limit, in: KeyRange()) == nil {
      try read(KeyRange(through: last), mode: .locked, visit)
      return nil
    }
    let size = max(limit / Self.stretches, 1)
    var cursor = RowKey?.none
    var count = 0
    for left in (0..<Self.stretches).reversed() {
      let end = try rows.key(atOffset: size - 1, in: KeyRange(after: cursor)) ?? last
      count += try read(KeyRange(after: cursor, through: end), mode: .locked, visit)
      if end == last { break }
      cursor = end.skipping(toward: last, stretches: left, of: size)
    }
    return count
  }

  /// Of the table, as it was when this command first counted them.
  func countRows() throws -> Int {
    guard let layout else { return 0 }
    let rows = try tables.store.rows(layout.selection)
    defer { rows.close() }
    return try tables.walker.count(rows, of: layout.table.name)
  }

  /// Reads every row. `pause` comes after each part, while nothing is being read.
  func readAll(rowsAtOnce size: Int, _ visit: Visit, pause: () throws -> Void) throws {
    guard let layout else { return }
    let rows = try tables.store.rows(layout.selection)
    defer { rows.close() }
    guard let last = try rows.lastKey() else { return }
    var cursor: RowKey?
    while cursor != last {
      let end = try rows.key(atOffset: size - 1, in: KeyRange(after: cursor, through: last)) ?? last
      try read(KeyRange(after: cursor, through: end), mode: .transient, visit)
      try pause()
      cursor = end
    }
  }

  @discardableResult
  private func read(_ range: KeyRange, mode: Walk.Mode, _ visit: Visit) throws -> Int {
    guard let layout else { return 0 }
    let positions = layout.slots.map { columns.firstIndex(of: $0.field.column) ?? 0 }
    let paths = try layout.slots.map { try $0.field.paths?.map(JSONPath.init) }
    return try withoutActuallyEscaping(visit) { visit in
      func take(_ slot: Int, _ value: Value) {
        let parts = paths[slot].map { JSONPath.values(at: $0, in: value.bytes).map { Value(.text, $0) } } ?? [value]
        for part in parts where KnownCiphertext.recognizing(part) == nil { visit(positions[slot], part) }
      }
      guard opens else {
        let walk = Walk(phase: .compare, layout: layout, mode: mode, isSilent: true) { _ in
          Self.plaintext(in: layout, take)
        }
        return try tables.walker.run(walk, over: range).rows
      }
      return try tables.walk(layout, in: .compare, mode: mode, over: range, isSilent: true) {
        try Self.opened(in: layout, keyring: $0, take)
      }.rows
    }
  }

  private static func plaintext(in layout: TableLayout, _ take: @escaping Visit) -> any RowTransform {
    let cells = layout.slots.map { ($0.stored, $0.condition) }
    return EachRow { row, batch, _ in
      for (slot, (stored, condition)) in cells.enumerated() where condition.map({ batch[row, $0] != nil }) ?? true {
        if let value = batch[row, stored] { take(slot, value) }
      }
    }
  }

  private static func opened(in layout: TableLayout, keyring: any Keyring, _ take: @escaping Visit) throws
    -> any RowTransform
  {
    let fields = try FieldCodec.all(in: layout, keyring: keyring)
    return EachRow { row, batch, _ in
      for (slot, field) in fields.enumerated() {
        switch try field.examine(row, in: batch) {
        case .sealed, .twinDiffers, .unconverted: take(slot, field.opened)
        case .plaintext: if let value = field.ownValue(row, in: batch) { take(slot, value) }
        default: break
        }
      }
    }
  }
}
