import FieldCrypto
import StoreAPI

/// The ciphertext takes the plaintext's place.
struct InPlace: Placement {
  let mayHoldLookalikes = true
  let isDroppedByRollback = false

  private let cell: Int
  /// Set for a format with no marker.
  private let unmarked: UnmarkedValues?

  init(_ slot: TableLayout.Slot, in layout: TableLayout) {
    cell = slot.stored
    unmarked = UnmarkedValues(of: slot.field, in: layout)
  }

  func storedValue(_ row: Int, in batch: RowBatch) -> Value? { batch[row, cell] }

  func ownValue(_ row: Int, in batch: RowBatch) -> Value? { batch[row, cell] }

  func hasPlaintextBeside(_ row: Int, in batch: RowBatch) -> Bool { false }

  func statusOfEmpty(_ row: Int, in batch: RowBatch) -> ValueStatus { .null }

  func statusOfKeptEmpty(_ row: Int, in batch: RowBatch) -> ValueStatus { .null }

  func status(ofOpened opened: borrowing [UInt8], _ row: Int, in batch: RowBatch) -> ValueStatus { .sealed }

  func statusOfFailed(_ row: Int, in batch: RowBatch, applies: Bool, couldBePlaintext: Bool) -> ValueStatus {
    guard let unmarked, couldBePlaintext else { return .damaged }
    return unmarked.wasSealed(row, in: batch, applies: applies) ? .damaged : .plaintext
  }

  func status(ofUnsealed value: Value, _ row: Int, in batch: RowBatch) -> ValueStatus {
    unmarked?.isCutOff(value, row, in: batch) == true ? .damaged : .plaintext
  }

  func mayReplace(_ status: ValueStatus, applies: Bool, consent: Consent) -> Bool {
    (status == .damaged || status == .foreign) && consent.assumesPlaintext && applies
  }

  func restore(_ value: Value?, _ row: Int, in batch: RowBatch) {
    if let value { batch.set(row, cell, to: value) }
  }

  func clearSealedNull(_ row: Int, in batch: RowBatch) { batch.set(row, cell, to: nil) }

  func emptyPlaintextBeside(_ row: Int, in batch: RowBatch) {}
}
