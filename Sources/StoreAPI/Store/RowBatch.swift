import FieldCrypto

/// A page of rows and the edits to make to them, in two buffers that are reused from page to page.
package final class RowBatch {
  /// Where a value lies in its buffer. No type means NULL.
  package struct Cell: Equatable, Sendable {
    package var type: ValueType?
    package var range: Range<Int>

    package static let null = Cell(type: nil, range: 0..<0)
  }

  package let width: Int
  package let keyWidth: Int
  /// What was read. A store appends a value's bytes here and then calls `endCell`.
  package var bytes: [UInt8] = []
  /// Where the page ends, if that is not at its last row's key.
  package var position: RowKey?
  package private(set) var editedBytes: [UInt8] = []
  /// One for each cell, row by row; nil leaves the cell as it is.
  package private(set) var edits: [Cell?] = []
  package private(set) var editedRows: [Int] = []
  private var cells: [Cell] = []
  private var cellStart = 0
  private let hasSecretKey: Bool

  package init(for selection: RowSelection) {
    width = selection.width
    keyWidth = selection.key.columns.count
    hasSecretKey = selection.key.isSecret
  }

  package var count: Int { cells.count / width }

  package func removeAll() {
    bytes.removeAll(keepingCapacity: true)
    editedBytes.removeAll(keepingCapacity: true)
    cells.removeAll(keepingCapacity: true)
    edits.removeAll(keepingCapacity: true)
    editedRows.removeAll(keepingCapacity: true)
    cellStart = 0
  }

  /// Trades rows, edits and buffers with a batch of the same selection.
  package func swapContents(with other: RowBatch) {
    swap(&bytes, &other.bytes)
    swap(&position, &other.position)
    swap(&editedBytes, &other.editedBytes)
    swap(&edits, &other.edits)
    swap(&editedRows, &other.editedRows)
    swap(&cells, &other.cells)
    swap(&cellStart, &other.cellStart)
  }

  /// Whether the same was read into both.
  package func hasSameRows(as other: RowBatch) -> Bool { cells == other.cells && bytes == other.bytes }

  /// Makes a cell of the bytes appended since the last one.
  package func endCell(_ type: ValueType?) {
    let end = bytes.count
    cells.append(Cell(type: type, range: cellStart..<end))
    cellStart = end
  }

  package func cell(_ row: Int, _ column: Int) -> Cell { cells[row * width + column] }

  package subscript(row: Int, column: Int) -> Value? {
    let cell = cell(row, column)
    return cell.type.map { Value($0, bytes[cell.range]) }
  }

  /// What a cell has been set to. Nil if it is unchanged, or NULL.
  package func edited(_ row: Int, _ column: Int) -> Value? {
    guard !edits.isEmpty, let cell = edits[row * width + column] else { return nil }
    return cell.type.map { Value($0, Array(editedBytes[cell.range])[...]) }
  }

  /// A copy that outlives the page.
  package func key(ofRow row: Int) -> RowKey {
    RowKey(
      (0..<keyWidth).map { self[row, $0].map { Value($0.type, Array($0.bytes)[...]) } ?? Value(text: "") },
      isSecret: hasSecretKey)
  }

  package var lastKey: RowKey? { count == 0 ? nil : position ?? key(ofRow: count - 1) }

  /// Replaces a cell with what `write` appends. Rows are edited in order.
  package func edit(_ row: Int, _ column: Int, write: (inout [UInt8]) throws -> ValueType?) rethrows {
    if editedRows.isEmpty { edits.append(contentsOf: repeatElement(nil, count: cells.count)) }
    if editedRows.last != row { editedRows.append(row) }
    let start = editedBytes.count
    let type = try write(&editedBytes)
    edits[row * width + column] = Cell(type: type, range: start..<editedBytes.count)
  }

  package func set(_ row: Int, _ column: Int, to value: Value?) {
    edit(row, column) { bytes in
      if let value { bytes.append(contentsOf: value.bytes) }
      return value?.type
    }
  }
}
