import FieldCrypto
import StoreAPI

/// A field's blind index in a batch.
final class IndexCell {
  private let cell: Int
  /// Nil for an owner, who has no lookup key, and so takes every index for right.
  private let index: (any ValueIndex)?
  private let keepsEmpty: Bool
  private var text: [UInt8] = []

  /// Nil if the field has none.
  init?(of slot: TableLayout.Slot, keyring: any Keyring) throws {
    guard let cell = slot.index else { return nil }
    self.cell = cell
    keepsEmpty = slot.field.keepsEmpty == true
    let hasKey = try keyring.key(for: .lookup, id: nil, owner: nil) != nil
    index = hasKey ? try slot.field.makeBlindIndex(keyring: keyring) : nil
  }

  func matches(_ plaintext: Value?, _ row: Int, in batch: RowBatch) throws -> Bool {
    guard let index else { return true }
    text.removeAll(keepingCapacity: true)
    guard let plaintext, !(keepsEmpty && plaintext.bytes.isEmpty && plaintext.type == .text) else {
      return batch.cell(row, cell).type == nil
    }
    try index.index(of: plaintext.bytes, into: &text)
    return batch[row, cell]?.bytes.elementsEqual(text) ?? false
  }

  /// Writes what the last comparison has computed.
  func write(_ row: Int, in batch: RowBatch) {
    batch.set(row, cell, to: text.isEmpty ? nil : Value(.text, text[...]))
  }

  func clear(_ row: Int, in batch: RowBatch) {
    if batch.cell(row, cell).type != nil { batch.set(row, cell, to: nil) }
  }
}
