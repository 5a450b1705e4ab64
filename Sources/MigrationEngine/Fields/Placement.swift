import FieldCrypto
import StoreAPI

/// Where in a row a field keeps its plaintext and its ciphertext, and what follows from that.
protocol Placement {
  /// What is where the ciphertext belongs. Nil if that is NULL, or stands for it.
  func storedValue(_ row: Int, in batch: RowBatch) -> Value?
  /// What the column that the policy names holds.
  func ownValue(_ row: Int, in batch: RowBatch) -> Value?
  /// Whether plaintext lies in a cell of its own.
  func hasPlaintextBeside(_ row: Int, in batch: RowBatch) -> Bool

  /// For a row with no stored value.
  func statusOfEmpty(_ row: Int, in batch: RowBatch) -> ValueStatus
  /// For a row whose stored value is the empty string, in a field that keeps those.
  func statusOfKeptEmpty(_ row: Int, in batch: RowBatch) -> ValueStatus
  /// For a row whose stored value has opened as `opened`.
  func status(ofOpened opened: borrowing [UInt8], _ row: Int, in batch: RowBatch) -> ValueStatus
  /// For a stored value that could be ciphertext, and does not open.
  func statusOfFailed(_ row: Int, in batch: RowBatch, applies: Bool, couldBePlaintext: Bool) -> ValueStatus
  /// For a stored value that does not look like ciphertext.
  func status(ofUnsealed value: Value, _ row: Int, in batch: RowBatch) -> ValueStatus

  /// Whether the operator lets a run seal the row's own value over a stored one of this status.
  func mayReplace(_ status: ValueStatus, applies: Bool, consent: Consent) -> Bool
  /// Whether what it stores may be the application's own value, which only looks like ciphertext.
  var mayHoldLookalikes: Bool { get }
  /// Whether a rollback drops the column with the ciphertext, and whatever is left in it.
  var isDroppedByRollback: Bool { get }

  /// Puts `value` in the field's own column, and clears any other. Nil keeps the own column as it is.
  func restore(_ value: Value?, _ row: Int, in batch: RowBatch) throws
  /// Takes away what a library has sealed in place of NULL.
  func clearSealedNull(_ row: Int, in batch: RowBatch) throws
  func emptyPlaintextBeside(_ row: Int, in batch: RowBatch)
}

extension TableLayout {
  func placement(of slot: Slot) -> any Placement {
    slot.field.twin == nil ? InPlace(slot, in: self) : Twin(slot, in: self)
  }
}
