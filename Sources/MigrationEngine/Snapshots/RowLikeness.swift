import FieldCrypto
import StoreAPI

/// Holds a row against the snapshot's row of the same key, by its fields and by the columns that the snapshot marked.
final class RowLikeness {
  /// What the cells of one row say.
  struct Verdict {
    /// Cells that are unchanged, and that no other row is likely to have.
    var identifying = 0
    /// Cells that have changed, in columns whose values differ from row to row.
    var contradicting = 0
    /// Whether some cell is unchanged that no other row of the window has, however short it is.
    var hasRareCell = false
    var hasChanged = false
    var hasAnotherOwner = false

    /// An application changes some columns of a row that it keeps, so one change does not outweigh one match.
    var isSameRow: Bool { !hasAnotherOwner && identifying > 0 && identifying >= contradicting }
  }

  /// How one field's or column's values are spread over the window.
  private struct Spread {
    var counts: [CellMark: Int] = [:]
    var filled = 0

    var isVaried: Bool { counts.count * 10 >= filled * 9 }
  }

  /// Fewer rows say little of how common a value is, so it takes a longer one to identify a row.
  private static let fewRows = 8

  let fields: [FieldCodec]
  private let window: SnapshotWindow
  private let layout: TableLayout
  /// The fields', and then the marked columns'.
  private lazy var spreads = measureSpreads()

  init(_ layout: TableLayout, keyring: any Keyring, window: SnapshotWindow) throws {
    fields = try FieldCodec.all(in: layout, keyring: keyring)
    self.window = window
    self.layout = layout
  }

  /// Nil if the snapshot has no such row.
  func verdict(on row: Int, in batch: RowBatch) throws -> Verdict? {
    guard let original = window.rows[batch.key(ofRow: row)] else { return nil }
    var verdict = Verdict()
    for (position, field) in fields.enumerated() {
      let present: Value?
      switch try field.examine(row, in: batch) {
      case .sealed, .twinDiffers, .unconverted: present = field.opened
      case .null, .plaintext, .excluded, .skipped, .ownerless: present = field.ownValue(row, in: batch)
      default: continue
      }
      let was = field.original(original.values[position]).map { CellMark(of: field.coding?.normalized($0) ?? $0) }
      weigh(was, against: present, at: position, isUnique: false, into: &verdict)
    }
    for (position, column) in window.markedColumns.enumerated() {
      let was = original.marks[position]
      let present = batch[row, column.cell]
      guard column.name != layout.table.ownerColumn else {
        // An owner has many rows, so the same owner does not make it the same row.
        verdict.hasAnotherOwner = was != present.map(CellMark.init(of:))
        continue
      }
      let isUnique = layout.selection.table.isUnique(column.name)
      weigh(was, against: present, at: fields.count + position, isUnique: isUnique, into: &verdict)
    }
    return verdict
  }

  private func weigh(
    _ was: CellMark?, against present: Value?, at place: Int, isUnique: Bool, into verdict: inout Verdict
  ) {
    let spread = spreads[place]
    guard was == present.map(CellMark.init(of:)) else {
      verdict.hasChanged = true
      if spread.isVaried { verdict.contradicting += 1 }
      return
    }
    guard let was, spread.counts[was] == 1 else { return }
    verdict.hasRareCell = true
    let shortest = spread.filled < Self.fewRows ? 12 : 8
    if isUnique || (spread.isVaried && was.size >= shortest) { verdict.identifying += 1 }
  }

  private func measureSpreads() -> [Spread] {
    var spreads = [Spread](repeating: Spread(), count: fields.count + window.markedColumns.count)
    for row in window.rows.values {
      let marks = row.values.map { $0.map(CellMark.init(of:)) } + row.marks
      for case (let place, let mark?) in marks.enumerated() {
        spreads[place].counts[mark, default: 0] += 1
        spreads[place].filled += 1
      }
    }
    return spreads
  }
}
