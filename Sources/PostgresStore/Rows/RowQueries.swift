import FieldCrypto
import StoreAPI

/// The SQL that reads one selection. A page's row is the batch's cells, then, if it may be written, what its writer needs.
struct RowQueries {
  let selection: RowSelection
  /// The present type of each key and column cell.
  let types: [ColumnType]
  /// Of every cell.
  let codecs: [CellCodec]
  /// False for a partitioned table, in which a `ctid` repeats.
  let isOneHeap: Bool
  private let table: String
  let order: String
  let cells: [String]
  /// A row's size in bytes; nil where no value is large enough to be stored out of line.
  private let size: String?

  init(_ selection: RowSelection, holdsLargeValues: Bool, isOneHeap: Bool, trailing: [String]) throws {
    self.isOneHeap = isOneHeap
    let catalog = selection.table
    let columns = try (selection.key.names + selection.columns.map(\.name)).map { name in
      guard let column = catalog[column: name] ?? PositionWindow.columns.first(where: { $0.name == name }) else {
        throw StoreError(.other, "\(catalog.name) has no column \(name)")
      }
      return column
    }
    let originals = selection.key.names.map { _ in nil } + selection.columns.map(\.originalType)
    // Qualified, so that no name can be taken for that of an output column.
    let qualifier = SQLText.quote(catalog.name.name)
    let names = columns.map { "\(qualifier).\(SQLText.quote($0.name))" }
    self.selection = selection
    types = columns.map(\.type)
    codecs =
      zip(originals, types).map { original, type in
        let shape = Self.shape(of: type, holding: original)
        return CellCodec(shape: shape, isInBytes: type.encoding == .blob && shape != .blob)
      } + selection.conditions.map { _ in CellCodec(shape: .int) }
    table = catalog.name.sql
    order = zip(names, selection.key.columns).map { $0 + $1.collate }.joined(separator: ", ")
    cells =
      names + selection.conditions.map { "CASE WHEN \(SQLText.enclose($0)) THEN 1 END" }
      + (selection.columns.contains(where: \.isWritable) ? trailing : [])
    // Any other type tells its compressed size alone without being fetched, hence the margin.
    let sizes = zip(names, types).map { name, type in
      "coalesce(\(type.isText || type.encoding == .blob ? "octet_length(\(name))" : "16::int8 * pg_column_size(\(name))"), 0)"
    }
    size = holdsLargeValues ? (["0::int8"] + sizes).joined(separator: " + ") : nil
  }

  /// Only a field's amount is turned into a number, and a widened column holds that number already.
  private static func shape(of type: ColumnType, holding original: ColumnType?) -> ValueShape {
    let shape = (original ?? type).encoding
    let isMoneyAsText = shape.money != nil && (original == nil || type.base != "money")
    return isMoneyAsText ? .text : shape
  }

  var count: Statement { query("count(*)", in: KeyRange(), order: nil) }

  var lastKey: Statement {
    let descending = zip(cells, selection.key.columns).map { "\($0)\($1.collate) DESC" }.joined(separator: ", ")
    return query(order, in: KeyRange(), order: descending, ending: "LIMIT 1")
  }

  /// Here and below, `end` is the block at which a walk by position stops looking.
  func key(atOffset offset: Int, in range: KeyRange, before end: Int? = nil) -> Statement {
    select(order, in: range, before: end, ending: "OFFSET \(offset) LIMIT 1")
  }

  func lock(_ page: Page, before end: Int? = nil) -> Statement {
    select("", in: page.range, before: end, ending: "LIMIT \(page.limit) FOR NO KEY UPDATE")
  }

  func read(_ page: Page, before end: Int? = nil) -> Statement {
    guard let size else {
      return select(cells.joined(separator: ", "), in: page.range, before: end, ending: "LIMIT \(page.limit)")
    }
    let before = "sum(\(size)) OVER (ORDER BY \(order) ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)"
    let names = cells.indices.map { "c\($0)" }.joined(separator: ", ")
    var statement = select(
      (cells + [before]).joined(separator: ", "), in: page.range, before: end, ending: "LIMIT \(page.limit)")
    let outerOrder = selection.key.columns.enumerated().map { "c\($0)\($1.collate)" }.joined(separator: ", ")
    statement.sql = """
      SELECT \(names) FROM (\(statement.sql)) AS page (\(names), bytes_before)
      WHERE coalesce(bytes_before, 0) < \(Page.byteLimit) ORDER BY \(outerOrder)
      """
    return statement
  }

  func key(ofRow row: Int, in result: QueryResult) -> RowKey {
    RowKey(
      selection.key.columns.indices.map { cell in
        var bytes: [UInt8] = []
        let type = result.withBytes(row, cell) { codecs[cell].decode($0, into: &bytes) }
        return Value(type ?? .text, bytes[...])
      })
  }

  func firstKey(in result: QueryResult) -> RowKey? { result.count == 0 ? nil : key(ofRow: 0, in: result) }

  func fill(_ batch: RowBatch, from result: QueryResult) {
    batch.removeAll()
    for row in 0..<result.count {
      for (cell, codec) in codecs.enumerated() {
        batch.endCell(result.withBytes(row, cell) { codec.decode($0, into: &batch.bytes) })
      }
    }
  }

  private func select(_ list: String, in range: KeyRange, before end: Int?, ending: String) -> Statement {
    var statement = query(list, in: range, before: end, order: order, ending: ending)
    statement.isRepeated = true
    return statement
  }

  func query(
    _ list: String, in range: KeyRange, before end: Int? = nil, order ordering: String?, ending: String = ""
  ) -> Statement {
    var statement = Statement("")
    var tests = [(">", range.after), ("<=", range.through), ("=", selection.row)].compactMap { comparison, key in
      key.map { "(\(order)) \(comparison) (\(bind($0, to: &statement)))" }
    }
    if let filter = selection.filter { tests.append(SQLText.enclose(filter)) }
    if selection.key.isMoving {
      // Only a comparison of the position alone narrows the scan.
      let start = range.after.map { bind($0.values[0], as: types[0], to: &statement) } ?? "'(0,0)'"
      tests.append("\(cells[0]) >= \(start)")
      if let end { tests.append("\(cells[0]) < \(statement.bind("(\(end),0)"))::tid") }
    }
    if let (name, id) = selection.owner, let type = selection.table[column: name]?.type {
      let bound = type.value(ofOwner: id).map { bind($0, as: type, to: &statement) }
      tests.append(bound.map { "\(SQLText.quote(name)) = \($0)" } ?? "false")
      if !selection.matchesOwnerLoosely && type.encoding != .blob {
        tests.append(#"format('%s', \#(SQLText.quote(name))) COLLATE "C" = \#(statement.bind(id))::text"#)
      }
    }
    let filter = tests.isEmpty ? "" : "WHERE " + tests.joined(separator: " AND ")
    statement.sql = "SELECT \(list) FROM \(table) \(filter) \(ordering.map { "ORDER BY \($0)" } ?? "") \(ending)"
    return statement
  }

  private func bind(_ key: RowKey, to statement: inout Statement) -> String {
    zip(key.values, types).map { bind($0, as: $1, to: &statement) }.joined(separator: ", ")
  }

  private func bind(_ value: Value, as type: ColumnType, to statement: inout Statement) -> String {
    var text: [UInt8] = []
    type.encoding.encode(value, into: &text)
    return "\(statement.bind(text))::\(type.base)"
  }
}

extension WalkKey.Column {
  var collate: String { collation.map { " COLLATE \($0)" } ?? "" }
}

extension ColumnType {
  /// Whether it is a character string, which views and policies treat as they treat `text`.
  var isText: Bool { ["text", "character varying", "bpchar", "name"].contains(base) || isCaseInsensitive }

  var isCaseInsensitive: Bool { base.hasSuffix(".citext") }

  /// Nil for an id that the type is known to refuse: no row has it, and to ask would be an error.
  func value(ofOwner id: String) -> Value? {
    switch base {
    case "smallint": return Int16(id).map { Value(text: String($0)) }
    case "integer": return Int32(id).map { Value(text: String($0)) }
    case "bigint": return Int64(id).map { Value(text: String($0)) }
    case "numeric": return Double(id) == nil ? nil : Value(text: id)
    case "uuid":
      let digits = ArraySlice(id.utf8.filter { !"{-}".utf8.contains($0) })
      return Hex.decode(digits)?.count == 16 ? Value(.text, digits) : nil
    default: return Value(ownerID: id, shape: encoding)
    }
  }
}
