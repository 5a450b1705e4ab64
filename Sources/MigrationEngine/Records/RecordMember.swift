import FieldCrypto
import LibraryFormats
import StoreAPI

/// One field of a record: a member of the JSON object that is sealed in the table's one twin.
///
/// The fields of a row are handled in turn, and each sees the record as the one before it has left it. Members that no
/// field names are kept.
final class RecordMember {
  private let name: String
  private let cell: Int
  private let twin: Twin
  private let whole: any ValueFormat
  private let wholeType: ValueType
  private let coding: any PlaintextCoding
  /// Of the row that was examined last. Nil if it did not open.
  private var record: JSONObject?
  private var context = RowContext()

  /// Nil for a field that is sealed alone.
  init?(_ slot: TableLayout.Slot, in layout: TableLayout, sealedAs whole: any ValueFormat) {
    guard let member = slot.field.member else { return nil }
    name = member.name
    cell = slot.stored
    twin = Twin(slot, in: layout)
    self.whole = whole
    wholeType = slot.field.library == nil ? .json : .text
    coding = Self.coding(for: slot.field.form)
  }

  /// What `JSONEncoder` makes of the Swift type that the column would have.
  static func coding(for form: ColumnForm) -> any PlaintextCoding {
    LibrarySettings(CryptoKitFormat(), options: ["encoding": "json"]).coding(for: form)
  }
}

extension RecordMember: ValueFormat {
  func open(_ stored: Value, in row: RowContext, into plaintext: inout [UInt8]) throws -> ValueClass {
    var json: [UInt8] = []
    let found = try whole.open(stored, in: row, into: &json)
    context = row
    switch found {
    case .sealed, .misplaced: record = JSONObject(json[...])
    default: return found
    }
    guard let record else { return .foreign }
    guard let text = record[name].map(Array.init), !coding.isNull(text) else { return .sealedNull }
    guard let value = coding.decode(text) else { return .foreign }
    plaintext += value.bytes
    if case .misplaced = found { return .misplaced(value.type) }
    return .sealed(value.type)
  }

  func canSeal(_ plaintext: Value) -> Bool { coding.isExact(for: plaintext) }

  func seal(_ plaintext: Value, in row: RowContext, into stored: inout [UInt8]) throws -> ValueType {
    var changed = record ?? JSONObject()
    guard let text = coding.encode(plaintext) else { throw CryptoError.notOfDeclaredType }
    changed[name] = text[...]
    return try whole.seal(Value(wholeType, changed.text[...]), in: row, into: &stored)
  }

  func reseal(_ stored: Value, in row: RowContext, into resealed: inout [UInt8]) throws -> ValueType? {
    try whole.reseal(stored, in: row, into: &resealed)
  }

  func lacksPadding(_ stored: Value) -> Bool { whole.lacksPadding(stored) }

  func pad(_ stored: Value, in row: RowContext, into padded: inout [UInt8]) throws -> ValueType? {
    try whole.pad(stored, in: row, into: &padded)
  }
}

extension RecordMember: Placement {
  var mayHoldLookalikes: Bool { false }
  var isDroppedByRollback: Bool { twin.isDroppedByRollback }

  func storedValue(_ row: Int, in batch: RowBatch) -> Value? {
    record = nil
    // A record that has just been cleared was empty or damaged, and the other members have to learn which.
    return batch.edited(row, cell).flatMap { $0.bytes.isEmpty ? nil : $0 } ?? twin.storedValue(row, in: batch)
  }

  func ownValue(_ row: Int, in batch: RowBatch) -> Value? { twin.ownValue(row, in: batch) }
  func hasPlaintextBeside(_ row: Int, in batch: RowBatch) -> Bool { twin.hasPlaintextBeside(row, in: batch) }
  func statusOfEmpty(_ row: Int, in batch: RowBatch) -> ValueStatus { twin.statusOfEmpty(row, in: batch) }
  func statusOfKeptEmpty(_ row: Int, in batch: RowBatch) -> ValueStatus { twin.statusOfKeptEmpty(row, in: batch) }
  func emptyPlaintextBeside(_ row: Int, in batch: RowBatch) { twin.emptyPlaintextBeside(row, in: batch) }

  func status(ofOpened opened: borrowing [UInt8], _ row: Int, in batch: RowBatch) -> ValueStatus {
    twin.status(ofOpened: opened, row, in: batch)
  }

  func statusOfFailed(_ row: Int, in batch: RowBatch, applies: Bool, couldBePlaintext: Bool) -> ValueStatus {
    twin.statusOfFailed(row, in: batch, applies: applies, couldBePlaintext: couldBePlaintext)
  }

  func status(ofUnsealed value: Value, _ row: Int, in batch: RowBatch) -> ValueStatus { .foreign }

  func mayReplace(_ status: ValueStatus, applies: Bool, consent: Consent) -> Bool {
    twin.mayReplace(status, applies: applies, consent: consent)
  }

  func restore(_ value: Value?, _ row: Int, in batch: RowBatch) throws {
    twin.restore(value, row, in: batch)
    guard var rest = record else { return }
    rest[name] = nil
    if rest.isEmpty { return }
    try batch.edit(row, cell) { try whole.seal(Value(wholeType, rest.text[...]), in: context, into: &$0) }
  }

  func clearSealedNull(_ row: Int, in batch: RowBatch) throws {
    if let record, record.isEmpty || record[name] != nil { try restore(nil, row, in: batch) }
  }
}

extension ProtectedField {
  /// A member's record, as a field of JSON text.
  var wholeRecord: ProtectedField {
    var whole = self
    whole.context = member?.context ?? context
    whole.member = nil
    whole.originalType = ColumnType(sql: "text", base: "text")
    return whole
  }
}
