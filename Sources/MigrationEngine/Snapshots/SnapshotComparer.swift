import FieldCrypto
import StoreAPI

/// Counts the rows whose values are no longer the snapshot's. The application may well have changed them.
final class SnapshotComparer: RowTransform {
  private let fields: [FieldCodec]
  private let window: SnapshotWindow

  init(_ layout: TableLayout, keyring: any Keyring, window: SnapshotWindow) throws {
    fields = try FieldCodec.all(in: layout, keyring: keyring)
    self.window = window
  }

  func apply(to batch: RowBatch, tally: inout Tally) throws {
    for row in 0..<batch.count {
      guard let originals = window.rows[batch.key(ofRow: row)]?.values else { continue }
      let differs = try zip(fields, originals).contains { field, original in
        if field.earlier?.hasKey == false { return false }
        return switch try field.examine(row, in: batch) {
        case .sealed, .twinDiffers, .misplaced, .unconverted:
          field.opened != field.original(original) && field.storedValue(row, in: batch) != original
        case .locked, .forgotten: false
        default: field.ownValue(row, in: batch) != original
        }
      }
      if differs { tally.count(.remark(.differsFromSnapshot), field: 0) }
    }
  }
}
