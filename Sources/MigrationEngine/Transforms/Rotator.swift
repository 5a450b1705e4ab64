import FieldCrypto
import StoreAPI

/// Moves what is authentic under an earlier key to the current one, and touches nothing else.
final class Rotator: RowTransform {
  private let fields: [FieldCodec]
  /// In a table with owners, the same fields under the main keys alone.
  private let mainFields: [FieldCodec]

  init(_ layout: TableLayout, keyring: any Keyring, main: any Keyring) throws {
    fields = try FieldCodec.all(in: layout, keyring: keyring)
    mainFields = layout.owner == nil ? [] : try FieldCodec.all(in: layout, keyring: main)
  }

  func apply(to batch: RowBatch, tally: inout Tally) throws {
    for row in 0..<batch.count {
      for (position, field) in fields.enumerated() {
        field.locate(row, in: batch)
        // A value under an earlier main key has to leave it even where its owner's key is out of reach.
        if try field.reseal(row, in: batch) || (field.hasOwner && mainFields[position].reseal(row, in: batch)) {
          field.count(.action(.rotated), in: &tally)
        }
      }
    }
  }
}
