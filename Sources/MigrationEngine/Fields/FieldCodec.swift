import FieldCrypto
import LibraryFormats
import StoreAPI

/// One field's cells in a batch, with its format. What a value is, every transform learns here and nowhere else.
package final class FieldCodec {
  package let slot: TableLayout.Slot
  let placement: any Placement
  let coding: (any PlaintextCoding)?
  /// Whether the last value, though not wholly sealed, had sealed parts that `opened` now holds in the clear.
  package private(set) var isPartlySealed = false
  /// Whether the last value was what a library seals in place of NULL.
  private(set) var isSealedNull = false
  /// Nil unless the field is converted from another format.
  let earlier: EarlierFormat?

  private let position: Int
  private let table: String
  private let format: any ValueFormat
  private let keyring: any Keyring
  private let index: IndexCell?
  /// Whether a value can be authentic under a key that would not seal it now.
  private let hasOtherKeys: Bool

  // Read for every value, so kept apart from the slot, which is costly to copy.
  private let stored: Int
  private let condition: Int?
  private let rowKey: [Int]
  private let owner: Int?
  private let isListed: Bool
  private let isPadded: Bool
  private let isRollingBack: Bool
  private let resealsPlaintext: Bool
  private let keepsForeign: Bool
  private let keepsEmpty: Bool
  /// Set where the index needs a value as its column spelled it, and the column may since have become text.
  private let spelling: ColumnForm?

  private var context = RowContext()
  private var openedBytes: [UInt8] = []
  private var openedType = ValueType.text
  private var resealedBytes: [UInt8] = []

  package static func all(in layout: TableLayout, keyring: any Keyring) throws -> [FieldCodec] {
    try layout.slots.indices.map { try FieldCodec(layout, position: $0, keyring: keyring) }
  }

  private init(_ layout: TableLayout, position: Int, keyring: any Keyring) throws {
    slot = layout.slots[position]
    let own = try slot.field.makeFormat(keyring: keyring, drawsAhead: true)
    let member = RecordMember(slot, in: layout, sealedAs: own)
    placement = member ?? layout.placement(of: slot)
    coding = slot.field.coding
    self.position = position
    table = layout.table.name.description
    format = member ?? own
    self.keyring = keyring
    index = try IndexCell(of: slot, keyring: keyring)
    hasOtherKeys = try layout.owner != nil || keyring.openingKeys(owner: nil).count > 1
    stored = slot.stored
    condition = slot.condition
    rowKey = slot.rowKey
    owner = layout.owner
    isListed = slot.field.isListed
    isPadded = slot.field.pad != nil && isListed
    isRollingBack = slot.field.isRollingBack
    resealsPlaintext = layout.consent.prefer == .plaintext && !isRollingBack
    keepsForeign = slot.field.foreign == .keep
    keepsEmpty = slot.field.keepsEmpty == true
    earlier = try EarlierFormat(of: slot.field, keyring: keyring)
    let form = slot.field.form
    spelling = form.kind == .unknown || (slot.index != nil && slot.source == nil && form.mayBeRespelled) ? form : nil
  }

  var hasOwner: Bool { owner != nil }

  /// The plaintext of the last value that was examined, if it was authentic.
  package var opened: Value { Value(openedType, openedBytes[...]) }

  package func storedValue(_ row: Int, in batch: RowBatch) -> Value? { batch[row, stored] }

  /// The plaintext in the field's own column. `examine` comes first.
  package func ownValue(_ row: Int, in batch: RowBatch) -> Value? {
    guard let value = placement.ownValue(row, in: batch), !isSealedNull || slot.source != nil else { return nil }
    guard let earlier, earlier.isBeside else { return value }
    return earlier.plaintext(of: value, in: context)
  }

  /// What a snapshot's value of the last row stands for.
  func original(_ value: Value?) -> Value? {
    value.flatMap { earlier == nil ? $0 : earlier?.plaintext(of: $0, in: context) }
  }

  var isOutdated: Bool { isListed && format.isLastOutdated }

  package func hasPlaintextBeside(_ row: Int, in batch: RowBatch) -> Bool {
    placement.hasPlaintextBeside(row, in: batch)
  }

  /// Whether the policy wants this row's value encrypted.
  package func applies(to row: Int, in batch: RowBatch) -> Bool {
    guard isListed, let condition else { return isListed }
    return batch.cell(row, condition).type != nil
  }

  package func count(_ outcome: Outcome, in tally: inout Tally) { tally.count(outcome, field: position) }

  package func report(_ outcome: Outcome, _ row: Int, in batch: RowBatch, to tally: inout Tally) {
    tally.report(
      outcome, field: position,
      RowProblem(kind: outcome, table: table, column: slot.field.column, row: batch.key(ofRow: row).description))
  }
}

// Examining.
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
    if status == .twinDiffers, resealsPlaintext, let value = ownValue(row, in: batch), !isKept(value),
      !format.canSeal(spelling?.respelled(value) ?? value)
    {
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
    if coding != nil, !isKept(value), !format.canSeal(spelling?.respelled(value) ?? value) { return .inexact }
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

  private func isKept(_ value: Value) -> Bool { keepsEmpty && value.bytes.isEmpty && value.type == .text }

  private func lacksKey() throws -> Bool {
    try owner != nil && (context.owner == nil || keyring.absence(of: nil, owner: context.owner) != nil)
  }
}

// Changing. `examine` comes first, unless it says otherwise.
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
