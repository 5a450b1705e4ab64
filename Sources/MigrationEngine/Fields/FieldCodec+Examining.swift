import FieldCrypto
import LibraryFormats
import StoreAPI

// What a stored value is.
extension FieldCodec {
  package func examine(_ row: Int, in batch: RowBatch) throws -> ValueStatus {
    isPartlySealed = false
    isSealedNull = false
    openedBytes.removeAll(keepingCapacity: true)
    locate(row, in: batch)
    let status: ValueStatus
    if let value = placement.storedValue(row, in: batch) {
      status = try self.status(of: value, row, in: batch)
    } else {
      status = placement.statusOfEmpty(row, in: batch)
    }
    if status == .twinDiffers, resealsPlaintext, let value = ownValue(row, in: batch), isInexact(value) {
      return .inexact
    }
    return status == .plaintext ? try statusOfPlaintext(row, in: batch) : status
  }

  /// Says whose row the next value is in. `examine` does so itself.
  func locate(_ row: Int, in batch: RowBatch) {
    for position in rowKey.indices { context.setKey(at: position, to: batch[row, rowKey[position]]) }
    if let owner { context.owner = batch[row, owner]?.ownerID }
  }

  /// Whether the stored value names one of these keys.
  package func isUnder(_ ids: [KeyID], _ row: Int, in batch: RowBatch) -> Bool {
    batch[row, stored].map { EnvelopeTraces.keyIDs(in: $0.bytes).contains(where: ids.contains) } ?? false
  }

  private func status(of value: Value, _ row: Int, in batch: RowBatch) throws -> ValueStatus {
    if isKept(value) {
      openedType = .text
      return placement.statusOfKeptEmpty(row, in: batch)
    }
    let found = try format.open(value, in: context, into: &openedBytes)
    if earlier != nil, let status = try statusInEarlierFormat(of: value, besides: found, row, in: batch) {
      return status
    }
    switch found {
    case .sealed(let type):
      openedType = type
      guard earlier?.isBeside == true, hasPlaintextBeside(row, in: batch) else {
        return placement.status(ofOpened: openedBytes, row, in: batch)
      }
      if !isRollingBack && holdsUnopened(row, in: batch) { return .alreadyEncrypted }
      return ownValue(row, in: batch).map { coding?.normalized($0) ?? $0 }?.bytes == opened.bytes
        ? .sealed : .twinDiffers
    case .sealedNull:
      isSealedNull = true
      return placement.statusOfEmpty(row, in: batch)
    case .misplaced(let type):
      openedType = type
      return .misplaced
    case .partlySealed(let type):
      openedType = type
      isPartlySealed = true
      return .plaintext
    case .partlyReadable(let type, let isDamaged):
      openedType = type
      isPartlySealed = true
      return isDamaged ? .damaged : .foreign
    case .damaged:
      // What the column's type cannot stand for was never its plaintext.
      return placement.statusOfFailed(
        row, in: batch, applies: applies(to: row, in: batch), couldBePlaintext: format.canSeal(value))
    case .plaintext:
      let status = placement.status(ofUnsealed: value, row, in: batch)
      return status == .foreign && keepsForeign ? .kept : status
    case .foreign:
      return keepsForeign ? .kept : .foreign
    case .unavailable(let absence):
      return ValueStatus(absence)
    case .partlyUnavailable(let absence):
      // Neither is a fault, so either would hide the plaintext beside it.
      let isHarmless = absence == .locked || absence == .forgotten
      return isHarmless && !isRollingBack && applies(to: row, in: batch) ? .plaintext : ValueStatus(absence)
    case .nothingToSeal:
      return .excluded
    case .malformed:
      if value.bytes.contains(Array(EnvelopeFormat.marker.utf8)) { return .damaged }
      return applies(to: row, in: batch) ? .malformed : .excluded
    }
  }

  /// Nil if the field's own format has the last word.
  private func statusInEarlierFormat(of value: Value, besides found: ValueClass, _ row: Int, in batch: RowBatch) throws
    -> ValueStatus?
  {
    guard let earlier, !earlier.isBeside, found != .sealedNull else { return nil }
    if case .sealed = found { return nil }
    var bytes: [UInt8] = []
    switch try earlier.open(value, in: context, into: &bytes) {
    case .sealed(let type):
      openedType = type
      openedBytes = bytes
      // Whatever `when` says: no value may be left under a key that is about to be given up.
      guard isListed || isRollingBack else { return .excluded }
      if try !isRollingBack && lacksKey() { return context.owner == nil ? .ownerless : .skipped }
      // A second layer would be left under that key too.
      if !isRollingBack, !assumesPlaintext, KnownCiphertext.recognizing(opened) != nil { return .alreadyEncrypted }
      return isRollingBack || isKept(opened) || format.canSeal(opened) ? .unconverted : .inexact
    case .sealedNull:
      isSealedNull = true
      return .unconverted
    case .plaintext: return nil
    case let other:
      guard found == .plaintext || slot.field.hasNoMarker else { return nil }
      if other == .damaged { return .damaged }
      if !earlier.hasKey && !slot.field.hasNoMarker { return .alreadyEncrypted }
      return keepsForeign ? .kept : .foreign
    }
  }

  /// Whether a run could seal it, and if not, why.
  private func statusOfPlaintext(_ row: Int, in batch: RowBatch) throws -> ValueStatus {
    guard applies(to: row, in: batch) || opensBeside(row, in: batch) else { return .excluded }
    guard let value = ownValue(row, in: batch) else { return .null }
    if !isRollingBack && (KnownCiphertext.recognizing(value) != nil || holdsUnopened(row, in: batch)) {
      return keepsForeign ? .kept : .alreadyEncrypted
    }
    if try lacksKey() { return context.owner == nil ? .ownerless : .skipped }
    // Another library's format records no type, so some values would not come back exactly.
    if coding != nil, isInexact(value) { return .inexact }
    return .plaintext
  }

  private func opensBeside(_ row: Int, in batch: RowBatch) -> Bool {
    isListed && earlier?.isBeside == true && ownValue(row, in: batch) != placement.ownValue(row, in: batch)
  }

  /// Whether the field's own column holds ciphertext of the earlier format that did not open.
  private func holdsUnopened(_ row: Int, in batch: RowBatch) -> Bool {
    guard let earlier, let value = placement.ownValue(row, in: batch) else { return false }
    return earlier.isWithin(value) && value == ownValue(row, in: batch)
  }

  private func isInexact(_ value: Value) -> Bool {
    !isKept(value) && !format.canSeal(spelling?.respelled(value) ?? value)
  }

  func isKept(_ value: Value) -> Bool { keepsEmpty && value.bytes.isEmpty && value.type == .text }

  func lacksKey() throws -> Bool {
    try owner != nil && (context.owner == nil || keyring.absence(of: nil, owner: context.owner) != nil)
  }
}
