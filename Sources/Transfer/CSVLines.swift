import FieldCrypto
import MigrationEngine
import StoreAPI
import Wording

/// Spells opened rows as CSV (RFC 4180), in which no cell can run as a formula.
///
/// The header has each column of each table once. With several tables, the first column names a row's.
struct CSVLines {
  /// A spreadsheet takes the wide forms for the narrow ones.
  private static let formulaStarts: Set<Unicode.Scalar> = ["=", "+", "-", "@", "＝", "＋", "－", "＠"]

  private let names: [String]
  private let namesTable: Bool

  init(_ scans: [TableScan]) {
    names = scans.flatMap { $0.columns.map(\.name) }.uniqued()
    namesTable = scans.count > 1
  }

  var header: [UInt8] { Self.line(((namesTable ? ["(table)"] : []) + names).map(Self.cell)) }

  func writer(of scan: TableScan) -> (TableScan.Row, inout [UInt8]) -> Void {
    let places = names.map { name in scan.columns.firstIndex { $0.name == name } }
    let table = namesTable ? [Self.cell(scan.table.name.description)] : []
    return { row, text in
      text += Self.line(table + places.map { place in place.flatMap { row.cells[$0] }.map(Self.cell) ?? "" })
    }
  }

  private static func line(_ cells: [String]) -> [UInt8] { Array((cells.joined(separator: ",") + "\r\n").utf8) }

  private static func cell(_ value: Value) -> String {
    let text = value.type == .blob ? nil : String(validating: value.bytes, as: UTF8.self)
    if let text, value.type != .json, text.wholeMatch(of: number) != nil { return text }
    return cell(text ?? Data(value.bytes).base64EncodedString())
  }

  nonisolated(unsafe) private static let number = /-?[0-9]+(\.[0-9]+)?(e[+-]?[0-9]+)?/

  /// Text is always quoted, so that an empty one differs from NULL.
  private static func cell(_ text: String) -> String {
    let scalars = text.unicodeScalars
    let first = scalars.first {
      !$0.properties.isWhitespace && $0.properties.generalCategory != .control
        && $0.properties.generalCategory != .format
    }
    let couldRun = first.map(formulaStarts.contains) == true || scalars.first == "\t" || scalars.first == "\r"
    var quoted = String.UnicodeScalarView(couldRun ? "\"'".unicodeScalars : "\"".unicodeScalars)
    for scalar in scalars { quoted += scalar == "\"" ? [scalar, scalar] : [scalar] }
    return String(quoted) + "\""
  }
}
