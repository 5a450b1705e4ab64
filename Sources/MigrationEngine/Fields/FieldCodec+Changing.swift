import FieldCrypto
import LibraryFormats
import StoreAPI

// What can be done to a value. `examine` comes first, unless it says otherwise.
extension FieldCodec {
  /// Encrypts the row's own value. False if it would not come back exactly, and so is left.
  func seal(_ row: Int, in batch: RowBatch) throws -> Bool {
    guard let value = ownValue(row, in: batch) else { return false }
    return try seal(spelling?.respelled(value) ?? value, row, in: batch)
  }

  /// Seals the value that has just opened in the field's format as it is now.
  func sealOpened(_ row: Int, in batch: RowBatch) throws -> Bool {
    guard isSealedNull else { return try seal(opened, row, in: batch) }
    try clearSealedNull(row, in: batch)
    return true
  }

  func clearSealedNull(_ row: Int, in batch: RowBatch) throws {
    if isSealedNull { try placement.clearSealedNull(row, in: batch) }
  }

  /// Puts `value` back in the earlier format. Nil keeps what is beside the twin. False if that format cannot hold it.
  func revert(to value: Value?, _ row: Int, in batch: RowBatch) throws -> Bool {
    guard let earlier else { return false }
    let sealed = try value.flatMap { isKept($0) ? $0 : try earlier.sealed($0, in: context) }
    if value != nil && sealed == nil { return false }
    if earlier.isBeside { try placement.restore(sealed, row, in: batch) } else { batch.set(row, stored, to: sealed) }
    if !earlier.isOurs { clearIndex(row, in: batch) }
    return true
  }

  private func seal(_ value: Value, _ row: Int, in batch: RowBatch) throws -> Bool {
    guard isKept(value) || format.canSeal(value), try !lacksKey() else { return false }
    try batch.edit(row, stored) { isKept(value) ? .text : try format.seal(value, in: context, into: &$0) }
    if let index, try !index.matches(coding?.normalized(value) ?? value, row, in: batch) { index.write(row, in: batch) }
    return true
  }

  /// The stored value under the key that would seal it now. `locate` will do. Nil if nothing in it is under another of ours.
  package func resealed(_ row: Int, in batch: RowBatch) throws -> Value? {
    guard hasOtherKeys, let value = placement.storedValue(row, in: batch) else { return nil }
    resealedBytes.removeAll(keepingCapacity: true)
    return try format.reseal(value, in: context, into: &resealedBytes).map { Value($0, resealedBytes[...]) }
  }

  package func hasStaleKey(_ row: Int, in batch: RowBatch) throws -> Bool { try resealed(row, in: batch) != nil }

  /// Stores what `resealed` gives. False if that is nothing.
  func reseal(_ row: Int, in batch: RowBatch) throws -> Bool {
    guard let value = try resealed(row, in: batch) else { return false }
    batch.set(row, stored, to: value)
    return true
  }

  /// Takes an empty string out of its ciphertext, for a field that has come to keep them. False if it is none.
  func uncoverEmpty(_ row: Int, in batch: RowBatch) -> Bool {
    guard isListed, isKept(opened), batch[row, stored]?.bytes.isEmpty == false else { return false }
    batch.set(row, stored, to: opened)
    return true
  }

  func lacksPadding(_ row: Int, in batch: RowBatch) -> Bool {
    isPadded && batch[row, stored].map(format.lacksPadding) == true
  }

  /// Seals the stored value again, with the padding that it lacks. False if it lacks none.
  func pad(_ row: Int, in batch: RowBatch) throws -> Bool {
    guard isPadded, let value = placement.storedValue(row, in: batch) else { return false }
    resealedBytes.removeAll(keepingCapacity: true)
    guard let type = try format.pad(value, in: context, into: &resealedBytes) else { return false }
    batch.set(row, stored, to: Value(type, resealedBytes[...]))
    return true
  }

  /// Puts `value` in the field's own column, and clears what stood beside it. Nil keeps that column as it is.
  func restore(_ value: Value?, _ row: Int, in batch: RowBatch) throws {
    try placement.restore(value, row, in: batch)
    clearIndex(row, in: batch)
  }

  package func clearIndex(_ row: Int, in batch: RowBatch) { index?.clear(row, in: batch) }

  /// Rows that `when` leaves in plaintext are indexed too, so that one search finds both kinds.
  func hasStaleIndex(for status: ValueStatus, _ row: Int, in batch: RowBatch) throws -> Bool {
    guard let index, isListed else { return false }
    switch status {
    case .sealed, .twinDiffers: return try !index.matches(batch[row, stored] == nil ? nil : opened, row, in: batch)
    case .null, .excluded: return try !index.matches(ownValue(row, in: batch), row, in: batch)
    default: return false
    }
  }

  /// `hasStaleIndex` comes first.
  func writeIndex(_ row: Int, in batch: RowBatch) { index?.write(row, in: batch) }
}
