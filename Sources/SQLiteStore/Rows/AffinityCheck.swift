import FieldCrypto
import StoreAPI

/// Refuses plaintext that a column's affinity has changed on its way in, as it turns the text `007` into 7.
///
/// Only what the application sealed can be so changed. Any other value came out of that column.
struct AffinityCheck {
  /// A real holds every integer of this many digits.
  private static let exactDigits = 15

  private let selection: RowSelection
  /// Of each cell after the key.
  private let shapes: [ValueShape?]

  init(_ selection: RowSelection) {
    self.selection = selection
    shapes = selection.columns.map { selection.table[column: $0.name]?.type.encoding }
  }

  /// Whether the row is worth reading back.
  func mayChange(row: Int, of batch: RowBatch) -> Bool {
    shapes.indices.contains { column in
      guard let edit = batch.edits[row * batch.width + batch.keyWidth + column] else { return false }
      switch (shapes[column], edit.type) {
      case (.number, .text), (.number, .json), (.text, .real): return true
      case (.number, .int): return edit.range.count > Self.exactDigits
      default: return false
      }
    }
  }

  /// `stored` stands on the row as it is now, with a column for each cell after the key.
  func compare(row: Int, of batch: RowBatch, with stored: Statement) throws {
    for (place, column) in selection.columns.enumerated() {
      guard let edit = batch.edits[row * batch.width + batch.keyWidth + place], let type = edit.type else { continue }
      if try SQLiteLoader.keeps(Value(type, batch.editedBytes[edit.range]), as: stored.value(place), .value) {
        continue
      }
      throw StoreError(.rejected, "the type of \(column.name) would change its value")
    }
  }
}
