import FieldCrypto

/// One field's cells in a batch, with its format. What a value is, every transform learns here and nowhere else.
final class FieldCodec {
  let slot: TableLayout.Slot
  private let position: Int
  private let table: String
  private let format: any ValueFormat
  let coding: PlaintextCoding?
  private let blindIndex: BlindIndex?
  private var context = RowContext()
  private var openedBytes: [UInt8] = []
  private var openedType = ValueType.text
  private var indexBytes: [UInt8] = []
  private var resealedBytes: [UInt8] = []
  /// Whether a value can be authentic under a key that would not seal it now.
  private let hasOtherKeys: Bool
  // Read for every value, so kept apart from the slot, which is costly to copy.
  private let stored: Int
  let source: Int?
  let isTwin: Bool
  private let condition: Int?
  private let index: Int?
  private let rowKey: [Int]
  private let owner: Int?
  private let keyring: any Keyring
  private let isListed: Bool
  /// Set for a format with no marker.
  private let unmarked: UnmarkedValues?
  private let isPadded: Bool
  /// Whether the application still writes the plaintext beside the twin, so that NULL there is a value that it has erased.
  private let followsSource: Bool
  private let isRollingBack: Bool
  /// The version's cell, if the application writes a twin that was filled, so that NULL there is a value that it has erased.
  private let witness: Int?
  /// Whether the last value, though not wholly sealed, had sealed parts that `opened` now holds in the clear.
  private(set) var isPartlySealed = false

  static func all(in layout: TableLayout, keyring: any Keyring) throws -> [FieldCodec] {
    try layout.slots.indices.map { try FieldCodec(layout, position: $0, keyring: keyring) }
  }

  private init(_ layout: TableLayout, position: Int, keyring: any Keyring) throws {
    slot = layout.slots[position]
    self.position = position
    table = layout.table.name.description
    format = try slot.field.makeFormat(keyring: keyring, drawsAhead: true)
    coding = slot.field.coding
    (owner, self.keyring) = (layout.owner, keyring)
    hasOtherKeys = try layout.owner != nil || keyring.openingKeys(owner: nil).count > 1
    // An owner has no lookup key.
    let isIndexed = try slot.index != nil && keyring.key(for: .lookup, id: nil, owner: nil) != nil
    blindIndex = !isIndexed ? nil : try slot.field.makeBlindIndex(keyring: keyring)
    (stored, source, condition, index, rowKey) = (slot.stored, slot.source, slot.condition, slot.index, slot.rowKey)
    (isTwin, isListed) = (slot.field.twin != nil, slot.field.isListed)
    unmarked = UnmarkedValues(of: slot.field, in: layout)
    isPadded = slot.field.pad != nil && isListed
    followsSource = slot.field.plaintext == .kept && slot.field.isSwitched != true
    isRollingBack = slot.field.isRollingBack
    witness = slot.field.isSwitched == true && slot.field.isFilled == true && !isRollingBack ? layout.version : nil
  }

  /// What the stored value is: one of the outcomes that a pass finds, and none of those that it brings about.
  func examine(_ row: Int, in batch: RowBatch) throws -> Outcome {
    isPartlySealed = false
    locate(row, in: batch)
    guard let value = batch[row, stored], !isUnfilledTwin(value, row, in: batch) else {
      guard hasSource(row, in: batch) else { return .null }
      guard let witness, batch.version(ofRow: row, at: witness) == 1 else { return try plaintext(row, in: batch) }
      openedBytes.removeAll(keepingCapacity: true)
      return .twinDiffers
    }
    switch try classify(value) {
    case .sealed:
      guard let source else { return .sealed }
      guard let plaintext = batch[row, source] else { return followsSource ? .twinDiffers : .sealed }
      return (coding?.normalized(plaintext) ?? plaintext).bytes.elementsEqual(openedBytes) ? .sealed : .twinDiffers
    case .misplaced: return .misplaced
    case .damaged where isTwin: return unmarked?.isValidated == false ? .foreign : .damaged
    case .damaged:
      guard let unmarked else { return .damaged }
      // What the column's type cannot stand for was never its plaintext.
      let wasSealed = unmarked.wasSealed(row, in: batch, applies: applies(to: row, in: batch))
      return wasSealed || !format.canSeal(value) ? .damaged : try plaintext(row, in: batch)
    case .partlySealed:
      isPartlySealed = true
      return try plaintext(row, in: batch)
    case .partlyReadable(_, let isDamaged):
      isPartlySealed = true
      return isDamaged ? .damaged : .foreign
    case .unavailable(let absence): return Outcome(absence)
    case .partlyUnavailable(let absence):
      // Neither is a fault, so either would hide the plaintext beside it.
      let isHarmless = absence == .locked || absence == .forgotten
      return isHarmless && !slot.field.isRollingBack && applies(to: row, in: batch)
        ? try plaintext(row, in: batch) : Outcome(absence)
    case .nothingToSeal: return .excluded
    case .malformed:
      if value.bytes.contains(Array(EnvelopeFormat.marker.utf8)) { return .damaged }
      return applies(to: row, in: batch) ? .malformed : .excluded
    case .plaintext where !isTwin:
      return unmarked?.isCutOff(value, row, in: batch) == true ? .damaged : try plaintext(row, in: batch)
    // Whatever else is in a twin column is somebody's data, and not ours to overwrite.
    case .foreign, .plaintext:
      return slot.field.foreign == .keep ? .kept : .foreign
    }
  }

  /// Says whose row the next value is in. `examine` does so itself.
  func locate(_ row: Int, in batch: RowBatch) {
    for position in rowKey.indices { context.setKey(at: position, to: batch[row, rowKey[position]]) }
    if let owner { context.owner = batch[row, owner]?.ownerID }
  }

  func classify(_ value: Value) throws -> ValueClass {
    openedBytes.removeAll(keepingCapacity: true)
    let result = try format.open(value, in: context, into: &openedBytes)
    switch result {
    case .sealed(let type), .misplaced(let type), .partlySealed(let type), .partlyReadable(let type, _):
      openedType = type
    default: break
    }
    return result
  }

  /// The plaintext of the last value that was authentic.
  var opened: Value { Value(openedType, openedBytes[...]) }

  func storedValue(_ row: Int, in batch: RowBatch) -> Value? { batch[row, stored] }

  /// What the column that the policy names holds.
  func ownValue(_ row: Int, in batch: RowBatch) -> Value? {
    isTwin ? source.flatMap { batch[row, $0] } : batch[row, stored]
  }

  func hasSource(_ row: Int, in batch: RowBatch) -> Bool { source.map { batch.cell(row, $0).type != nil } ?? false }

  /// Whether the policy wants this row's value encrypted.
  func applies(to row: Int, in batch: RowBatch) -> Bool {
    isListed && (condition.map { batch.cell(row, $0).type != nil } ?? true)
  }

  /// Encrypts the row's own value. `examine` comes first. False if it would not come back exactly, and so is left.
  func seal(_ row: Int, in batch: RowBatch) throws -> Bool {
    guard let value = ownValue(row, in: batch), format.canSeal(value), try !lacksKey() else { return false }
    try batch.edit(row, stored) { try format.seal(value, in: context, into: &$0) }
    if try !indexMatches(coding?.normalized(value) ?? value, row, in: batch) { writeIndex(row, in: batch) }
    return true
  }

  /// Moves the stored value to the key that would seal it now. With owners, `locate` comes first. False if nothing in
  /// it is under another of ours.
  func reseal(_ row: Int, in batch: RowBatch) throws -> Bool {
    guard let value = try resealed(row, in: batch) else { return false }
    batch.set(row, stored, to: value)
    return true
  }

  func lacksPadding(_ row: Int, in batch: RowBatch) -> Bool {
    isPadded && batch[row, stored].map(format.lacksPadding) == true
  }

  /// Seals the stored value again, with the padding that it lacks. `examine` comes first. False if it lacks none.
  func pad(_ row: Int, in batch: RowBatch) throws -> Bool {
    guard isPadded, let value = batch[row, stored] else { return false }
    resealedBytes.removeAll(keepingCapacity: true)
    guard let type = try format.pad(value, in: context, into: &resealedBytes) else { return false }
    batch.set(row, stored, to: Value(type, resealedBytes[...]))
    return true
  }

  /// Whether the stored value names one of these keys.
  func isUnder(_ ids: [KeyID], _ row: Int, in batch: RowBatch) -> Bool {
    batch[row, stored].map { EnvelopeTraces.keyIDs(in: $0.bytes).contains(where: ids.contains) } ?? false
  }

  var hasOwner: Bool { owner != nil }

  func hasStaleKey(_ row: Int, in batch: RowBatch) throws -> Bool { try resealed(row, in: batch) != nil }

  func resealed(_ row: Int, in batch: RowBatch) throws -> Value? {
    guard hasOtherKeys, let value = batch[row, stored] else { return nil }
    resealedBytes.removeAll(keepingCapacity: true)
    return try format.reseal(value, in: context, into: &resealedBytes).map { Value($0, resealedBytes[...]) }
  }

  /// Puts `value` in the field's own column, and clears what stood beside it. Nil keeps that column as it is.
  func restore(_ value: Value?, _ row: Int, in batch: RowBatch) {
    if let value { batch.set(row, source ?? stored, to: value) }
    if isTwin { batch.set(row, stored, to: slot.field.blankTwin.map { Value($0, []) }) }
    clearIndex(row, in: batch)
  }

  func clearIndex(_ row: Int, in batch: RowBatch) {
    if let index, batch.cell(row, index).type != nil { batch.set(row, index, to: nil) }
  }

  /// Whether the blind index is out of step with a value that `examine` has just called `outcome`.
  /// Rows that `when` leaves in plaintext are indexed too, so that one search finds both kinds.
  func hasStaleIndex(for outcome: Outcome, _ row: Int, in batch: RowBatch) throws -> Bool {
    guard index != nil, isListed else { return false }
    switch outcome {
    case .sealed, .twinDiffers: return try !indexMatches(batch[row, stored] == nil ? nil : opened, row, in: batch)
    case .null, .excluded: return try !indexMatches(ownValue(row, in: batch), row, in: batch)
    default: return false
    }
  }

  /// Writes the index that the last comparison computed.
  func writeIndex(_ row: Int, in batch: RowBatch) {
    if let index { batch.set(row, index, to: indexBytes.isEmpty ? nil : Value(.text, indexBytes[...])) }
  }

  func count(_ outcome: Outcome, in tally: inout Tally) { tally.count(outcome, field: position) }

  func report(_ outcome: Outcome, _ row: Int, in batch: RowBatch, to tally: inout Tally) {
    tally.report(
      outcome, field: position,
      RowProblem(kind: outcome, table: table, column: slot.field.column, row: batch.key(ofRow: row).description))
  }

  private func indexMatches(_ plaintext: Value?, _ row: Int, in batch: RowBatch) throws -> Bool {
    guard let index, let blindIndex else { return true }
    indexBytes.removeAll(keepingCapacity: true)
    guard let plaintext else { return batch.cell(row, index).type == nil }
    try blindIndex.index(of: plaintext.bytes, into: &indexBytes)
    return batch[row, index]?.bytes.elementsEqual(indexBytes) ?? false
  }

  private func plaintext(_ row: Int, in batch: RowBatch) throws -> Outcome {
    guard applies(to: row, in: batch) else { return .excluded }
    guard let value = ownValue(row, in: batch) else { return .null }
    if !isRollingBack && KnownCiphertext(value) != nil {
      return slot.field.foreign == .keep ? .kept : .alreadyEncrypted
    }
    if try lacksKey() { return context.owner == nil ? .ownerless : .skipped }
    // Another library's format records no type, so some values would not come back exactly.
    return coding != nil && !format.canSeal(value) ? .inexact : .plaintext
  }

  /// An application's own twin column may start out empty, and not NULL.
  private func isUnfilledTwin(_ value: Value, _ row: Int, in batch: RowBatch) -> Bool {
    guard isTwin, value.bytes.isEmpty else { return false }
    guard slot.field.library?.settings.name == .lockbox else { return true }
    // Lockbox stores the empty string as itself.
    return slot.field.blankTwin != nil && followsSource && ownValue(row, in: batch)?.bytes.isEmpty != true
  }

  private func lacksKey() throws -> Bool {
    try owner != nil && (context.owner == nil || keyring.absence(of: nil, owner: context.owner) != nil)
  }
}
