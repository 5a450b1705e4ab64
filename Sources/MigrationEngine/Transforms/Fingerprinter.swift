import FieldCrypto
import LibraryFormats
import Primitives
import StoreAPI

/// Digests what a table means to its application: every cell, with sealed values opened.
final class Fingerprinter: RowTransform {
  /// The sum of the rows' digests, which does not depend on their order.
  final class Sum {
    fileprivate(set) var value: UInt128 = 0
  }

  private let sum: Sum
  private let digest: Digest
  private let fields: [FieldCodec]
  private let otherCells: [Int]

  init(_ layout: TableLayout, keyring: any Keyring, addingTo sum: Sum) throws {
    self.sum = sum
    digest = try Digest()
    fields = try FieldCodec.all(in: layout, keyring: keyring)
    let stored = layout.slots.map(\.stored)
    let key = layout.selection.key
    otherCells = ((key.isMoving ? key.columns.count : 0)..<layout.selection.width).filter { !stored.contains($0) }
  }

  func apply(to batch: RowBatch, tally: inout Tally) throws {
    for row in 0..<batch.count {
      for cell in otherCells { try add(batch[row, cell]) }
      for field in fields {
        let outcome = try field.examine(row, in: batch)
        field.count(.status(outcome), in: &tally)
        let isOpened = outcome == .sealed || outcome == .unconverted || field.isPartlySealed
        let value = field.isSealedNull ? nil : isOpened ? field.opened : field.storedValue(row, in: batch)
        try add(value.map { field.coding?.normalized($0) ?? $0 })
      }
      sum.value &+= try digest.finish().reduce(0) { $0 << 8 | UInt128($1) }
    }
  }

  private func add(_ value: Value?) throws {
    try digest.update(ArraySlice("\(value?.type.name ?? "null") \(value?.bytes.count ?? -1) ".utf8))
    try digest.update(value?.bytes ?? [])
  }
}
