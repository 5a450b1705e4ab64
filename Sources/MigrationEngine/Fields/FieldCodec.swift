import FieldCrypto
import LibraryFormats
import StoreAPI

/// One field's cells in a batch, with its format. What a value is, every transform learns here and nowhere else.
package final class FieldCodec {
  package let slot: TableLayout.Slot
  let placement: any Placement
  let coding: (any PlaintextCoding)?
  /// Whether the last value, though not wholly sealed, had sealed parts that `opened` now holds in the clear.
  package internal(set) var isPartlySealed = false
  /// Whether the last value was what a library seals in place of NULL.
  var isSealedNull = false
  /// Nil unless the field is converted from another format.
  let earlier: EarlierFormat?

  private let position: Int
  private let table: String
  let format: any ValueFormat
  let keyring: any Keyring
  let index: IndexCell?
  /// Whether a value can be authentic under a key that would not seal it now.
  let hasOtherKeys: Bool

  // Read for every value, so kept apart from the slot, which is costly to copy.
  let stored: Int
  let condition: Int?
  let rowKey: [Int]
  let owner: Int?
  let isListed: Bool
  let isPadded: Bool
  let isRollingBack: Bool
  let resealsPlaintext: Bool
  let assumesPlaintext: Bool
  let keepsForeign: Bool
  let keepsEmpty: Bool
  /// Set where the index needs a value as its column spelled it, and the column may since have become text.
  let spelling: ColumnForm?

  var context = RowContext()
  var openedBytes: [UInt8] = []
  var openedType = ValueType.text
  var resealedBytes: [UInt8] = []

  package static func all(in layout: TableLayout, keyring: any Keyring) throws -> [FieldCodec] {
    try layout.slots.indices.map { try FieldCodec(layout, position: $0, keyring: keyring) }
  }

  private init(_ layout: TableLayout, position: Int, keyring: any Keyring) throws {
    slot = layout.slots[position]
    // Sorted nonces show the order of the walk. With owners, the keys' ids scatter an index's entries anyway.
    let mayShowOrder = !layout.selection.key.isSecret && !layout.table.hasOwners
    let isIndexed = layout.selection.table.indexes.contains { [slot] in $0.covers(slot.field.storedColumn) }
    let own = try slot.field.makeFormat(keyring: keyring, nonces: mayShowOrder && isIndexed ? .sorted : .ahead)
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
    assumesPlaintext = layout.consent.assumesPlaintext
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
