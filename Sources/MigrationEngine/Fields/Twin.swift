import FieldCrypto
import LibraryFormats
import StoreAPI

/// The ciphertext has a column of its own, and the plaintext stays beside it until `finalize`.
struct Twin: Placement {
  let mayHoldLookalikes = false
  let isDroppedByRollback: Bool

  private let cell: Int
  /// Nil once the plaintext's column is dropped.
  private let source: Int?
  private let coding: (any PlaintextCoding)?
  /// What stood for "not filled" in the application's own twin column.
  private let blank: ValueType?
  private let leavesEmptyText: Bool
  /// Whether a value that fails to open may be anybody's, since nothing marks ours and none has been validated.
  private let isUnproven: Bool
  /// Whether the application still writes the plaintext, so that NULL there is a value that it has erased.
  private let followsPlaintext: Bool
  /// The version's cell, if the application writes a twin that was filled, so that NULL there is a value that it has erased.
  private let witness: Int?

  init(_ slot: TableLayout.Slot, in layout: TableLayout) {
    let field = slot.field
    cell = slot.stored
    source = slot.source
    coding = field.coding
    blank = field.blankTwin
    leavesEmptyText = field.keepsEmpty == true || field.library?.settings.format.leavesEmptyText == true
    isUnproven = field.hasNoMarker && field.library?.isValidated != true
    followsPlaintext = field.followsPlaintext
    witness = field.isSwitched == true && field.isFilled == true && !field.isRollingBack ? layout.version : nil
    isDroppedByRollback = layout.table.edits.contains { $0.kind == .textColumn && $0.name == field.storedColumn }
  }

  /// An application's own twin column may start out empty, and not NULL.
  func storedValue(_ row: Int, in batch: RowBatch) -> Value? {
    guard let value = batch[row, cell] else { return nil }
    guard value.bytes.isEmpty else { return value }
    guard leavesEmptyText else { return nil }
    let isUnfilled = blank != nil && followsPlaintext && ownValue(row, in: batch)?.bytes.isEmpty != true
    return isUnfilled ? nil : value
  }

  func ownValue(_ row: Int, in batch: RowBatch) -> Value? { source.flatMap { batch[row, $0] } }

  func hasPlaintextBeside(_ row: Int, in batch: RowBatch) -> Bool { ownValue(row, in: batch) != nil }

  func statusOfEmpty(_ row: Int, in batch: RowBatch) -> ValueStatus {
    guard hasPlaintextBeside(row, in: batch) else { return .null }
    guard let witness else { return .plaintext }
    return batch.version(ofRow: row, at: witness) == 1 ? .twinDiffers : .plaintext
  }

  func statusOfKeptEmpty(_ row: Int, in batch: RowBatch) -> ValueStatus { status(ofOpened: [], row, in: batch) }

  func status(ofOpened opened: borrowing [UInt8], _ row: Int, in batch: RowBatch) -> ValueStatus {
    guard let plaintext = ownValue(row, in: batch) else {
      return source != nil && followsPlaintext ? .twinDiffers : .sealed
    }
    let expected = coding?.normalized(plaintext) ?? plaintext
    return expected.bytes.elementsEqual(opened) ? .sealed : .twinDiffers
  }

  func statusOfFailed(_ row: Int, in batch: RowBatch, applies: Bool, couldBePlaintext: Bool) -> ValueStatus {
    isUnproven ? .foreign : .damaged
  }

  /// Whatever else is in a twin column is somebody's data, and not ours to overwrite.
  func status(ofUnsealed value: Value, _ row: Int, in batch: RowBatch) -> ValueStatus { .foreign }

  func mayReplace(_ status: ValueStatus, applies: Bool, consent: Consent) -> Bool {
    (status == .twinDiffers || status == .damaged) && consent.prefer == .plaintext
  }

  func restore(_ value: Value?, _ row: Int, in batch: RowBatch) {
    if let value, let source { batch.set(row, source, to: value) }
    batch.set(row, cell, to: blank.map { Value($0, []) })
  }

  func clearSealedNull(_ row: Int, in batch: RowBatch) { batch.set(row, cell, to: blank.map { Value($0, []) }) }

  func emptyPlaintextBeside(_ row: Int, in batch: RowBatch) {
    if let source { batch.set(row, source, to: nil) }
  }
}

extension ProtectedField {
  /// Whether the application still writes the column beside its twin.
  package var followsPlaintext: Bool { twin != nil && plaintext == .kept && isSwitched != true }
}
