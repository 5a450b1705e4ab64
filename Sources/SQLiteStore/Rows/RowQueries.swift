import FieldCrypto
import StoreAPI

/// The SQL that pages through one selection and rewrites its rows.
struct RowQueries {
  /// Which ends of a key range are bound, and so take parameters.
  struct Bounds: Hashable {
    var hasAfter = false
    var hasThrough = false
  }

  /// The cells that an UPDATE may set.
  let writableCells: [Int]
  /// The name of the rowid, if rows are written by it. It saves a search of the key's index, and follows the cells.
  let rowid: String?
  /// What pages and ranges go by.
  let cursor: [WalkKey.Column]
  private let selection: RowSelection

  init(_ selection: RowSelection) {
    self.selection = selection
    writableCells = selection.columns.indices.filter { selection.columns[$0].isWritable }.map {
      selection.key.columns.count + $0
    }
    rowid = writableCells.isEmpty ? nil : selection.table.keys.first(where: \.isImplicit)?.names.first
    cursor = rowid.flatMap { selection.isInStorageOrder ? [WalkKey.Column(name: $0)] : nil } ?? selection.key.columns
  }

  /// The parts of the key that an UPDATE may set, with their cells.
  var rewrittenKeyCells: [(part: Int, cell: Int)] {
    writableCells.compactMap { cell in
      selection.key.names.firstIndex(of: selection.columns[cell - selection.key.columns.count].name).map { ($0, cell) }
    }
  }

  /// SQLite would count in any index, even one that is damaged, or whose collation only the application has.
  var count: String {
    "SELECT count(*) FROM \(table) NOT INDEXED WHERE \((["1"] + narrowing).joined(separator: " AND "))"
  }

  /// What every query but `update` takes after the bounds of its range.
  var arguments: [Value] { (selection.row?.values ?? []) + ownerArguments }

  private var ownerArguments: [Value] {
    guard let id = selection.owner?.id else { return [] }
    let exact = [Double(id)?.description ?? "", id].map(Value.init(text:))
    return Value.spellings(ofOwner: id) + (selection.matchesOwnerLoosely ? [] : exact)
  }

  var lastKey: String {
    "SELECT \(Self.list(cursor)) FROM \(table) \(filter(Bounds())) ORDER BY \(order("DESC")) LIMIT 1"
  }

  func key(atOffset offset: Int, within bounds: Bounds) -> String {
    "SELECT \(Self.list(cursor)) FROM \(table) \(filter(bounds)) ORDER BY \(order("ASC")) LIMIT 1 OFFSET \(offset)"
  }

  func page(of limit: Int, within bounds: Bounds) -> String {
    let cells =
      [Self.list(selection.key.columns)] + selection.columns.map { SQLText.quote($0.name) }
      + selection.conditions.map { "CASE WHEN \(SQLText.enclose($0)) THEN 1 END" } + (rowid.map { [$0] } ?? [])
    return
      "SELECT \(cells.joined(separator: ", ")) FROM \(table) \(filter(bounds)) ORDER BY \(order("ASC")) LIMIT \(limit)"
  }

  /// Takes two parameters for each writable cell, whether to set it and to what, and then the rowid or the key.
  /// OR ABORT overrides a constraint's ON CONFLICT, which could delete another row or skip this one.
  var update: String {
    let assignments = selection.columns.filter(\.isWritable).map { SQLText.quote($0.name) }.map {
      "\($0) = CASE WHEN ? THEN ? ELSE \($0) END"
    }
    return "UPDATE OR ABORT \(table) SET \(assignments.joined(separator: ", ")) WHERE \(oneRow)"
  }

  /// The cells after the key. It takes the rowid or the key.
  var readBack: String {
    "SELECT \(selection.columns.map { SQLText.quote($0.name) }.joined(separator: ", ")) FROM \(table) WHERE \(oneRow)"
  }

  private var oneRow: String { rowid.map { "\($0) = ?" } ?? compare(selection.key.columns, "=") }

  private var table: String { selection.table.name.sql }

  private static func list(_ key: [WalkKey.Column]) -> String {
    key.map { SQLText.quote($0.name) }.joined(separator: ", ")
  }

  private func order(_ direction: String) -> String {
    cursor.map { "\(SQLText.quote($0.name))\($0.collate) \(direction)" }.joined(separator: ", ")
  }

  /// The collation goes on the parameters: on the columns, it would keep SQLite from searching the index.
  private func compare(_ key: [WalkKey.Column], _ comparison: String) -> String {
    "(\(Self.list(key))) \(comparison) (\(key.map { "?\($0.collate)" }.joined(separator: ", ")))"
  }

  /// A row that arrives with NULL in its primary key cannot be a cursor. It is left to a later walk by another key.
  private func filter(_ bounds: Bounds) -> String {
    let nullable = selection.key.names.filter { selection.table[column: $0]?.isNullable == true }
    let tests =
      (bounds.hasAfter ? [compare(cursor, ">")] : []) + (bounds.hasThrough ? [compare(cursor, "<=")] : [])
      + nullable.map { "+\(SQLText.quote($0)) IS NOT NULL" }
      + narrowing
    return tests.isEmpty ? "" : "WHERE " + tests.joined(separator: " AND ")
  }

  private var narrowing: [String] {
    [selection.filter.map(SQLText.enclose), selection.row.map { _ in compare(selection.key.columns, "=") }].compactMap(
      \.self) + ownerTests
  }

  /// The first can use an index. The second spells the id as `ownerID` does, which for a real SQLite would not.
  private var ownerTests: [String] {
    guard let column = selection.owner.map({ SQLText.quote($0.column) }) else { return [] }
    let id = "CASE typeof(\(column)) WHEN 'blob' THEN lower(hex(\(column))) WHEN 'real' THEN ? ELSE \(column) || '' END"
    return ["\(column) IN (?, ?, ?)"] + (selection.matchesOwnerLoosely ? [] : ["\(id) COLLATE BINARY = ?"])
  }
}

extension WalkKey.Column {
  var collate: String { collation.map { " COLLATE \(SQLText.quote($0))" } ?? "" }
}
