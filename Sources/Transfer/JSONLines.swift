import FieldCrypto

/// Spells one table's opened rows as JSON, a line each.
struct JSONLines {
  private struct Column {
    /// With its quotes.
    var name: [UInt8]
    var isBoolean: Bool
    var holdsDocuments: Bool
  }

  private let opening: [UInt8]
  private let columns: [Column]

  init(_ scan: TableScan) {
    opening = Array(#"{"table":"#.utf8) + Self.quoted(scan.table.name.description) + #","row":{"#.utf8
    columns = scan.columns.map { column in
      Column(
        name: Self.quoted(column.name), isBoolean: column.type.encoding == .boolean,
        holdsDocuments: scan.table.fields.contains { $0.column == column.name && $0.paths != nil })
    }
  }

  func append(_ row: TableScan.Row, to text: inout [UInt8]) {
    var encoded: [[UInt8]] = []
    text += opening
    for (cell, (column, value)) in zip(columns, row.cells).enumerated() {
      if cell > 0 { text += ",".utf8 }
      text += column.name
      text += ":".utf8
      guard let value else {
        text += "null".utf8
        continue
      }
      if let spelling = Self.spelling(of: value, in: column) {
        text += spelling
      } else {
        text += Self.quoted(Data(value.bytes).base64EncodedString())
        encoded.append(column.name)
      }
    }
    text += "}".utf8
    if !encoded.isEmpty { text += Array(#","base64":["#.utf8) + encoded.joined(separator: ",".utf8) + "]".utf8 }
    if !row.unopened.isEmpty {
      let members = row.unopened.map { columns[$0.cell].name + ":".utf8 + Self.quoted($0.status.rawValue) }
      text += Array(#","unopened":{"#.utf8) + members.joined(separator: ",".utf8) + "}".utf8
    }
    text += "}\n".utf8
  }

  /// Nil for bytes that are not text.
  private static func spelling(of value: Value, in column: Column) -> [UInt8]? {
    let mayBeJSON = column.holdsDocuments || (value.type != .text && value.type != .blob)
    if mayBeJSON, JSONDocument.isValid(value.bytes) {
      // In JSON, a line can end only between tokens.
      return value.bytes.map { $0 == UInt8(ascii: "\n") || $0 == UInt8(ascii: "\r") ? UInt8(ascii: " ") : $0 }
    }
    if column.isBoolean, let truth = value.truth { return Array(String(truth).utf8) }
    return value.type != .blob && JSONString.isUTF8(value.bytes) ? JSONString.quoted(value.bytes) : nil
  }

  private static func quoted(_ text: String) -> [UInt8] { JSONString.quoted(ArraySlice(text.utf8)) }
}

extension Value {
  /// A boolean, as either engine spells it.
  fileprivate var truth: Bool? {
    guard bytes.count == 1, let letter = bytes.first else { return nil }
    if "t1".utf8.contains(letter) { return true }
    return "f0".utf8.contains(letter) ? false : nil
  }
}
