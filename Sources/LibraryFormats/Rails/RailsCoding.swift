import FieldCrypto

/// Rails seals a value's `to_s`, and casts what it opens. It reads most types as the database spells them, but finds
/// a deterministic value only in Ruby's own spelling.
struct RailsCoding: PlaintextCoding {
  let form: ColumnForm
  let isSearched: Bool
  let downcases: Bool

  var needsOwnSpelling: Bool {
    form.kind == .boolean || (isSearched && [.decimal, .float, .datetime].contains(form.kind))
  }

  func encode(_ value: Value) -> [UInt8]? {
    guard needsOwnSpelling, let text = value.text else { return Array(normalized(value).bytes) }
    let spelled: String? =
      switch form.kind {
      case .boolean: value.truth.map(String.init)
      case .decimal: DecimalText(text)?.plain(places: 1) ?? text
      case .float:
        DecimalText(text).map { $0.spelled(exponentFrom: $0.places > 0 ? 16 : 15, alwaysFraction: true) } ?? text
      // Ruby leaves out the fraction, so such a value would be lost.
      default: TimeText(text).flatMap { $0.fraction.isEmpty ? $0.spelled(places: 0) + " UTC" : nil }
      }
    return spelled.map { Array($0.utf8) }
  }

  func decode(_ bytes: [UInt8]) -> Value? {
    var text: String { String(decoding: bytes, as: UTF8.self) }
    let value: Value? =
      switch form.kind {
      case .boolean: Bool(text).map(form.value)
      case .decimal, .float: isSearched || form.fixesSpellingOfNumbers ? DecimalText(text).map(form.value) : nil
      case .datetime: TimeText(text).flatMap { $0.isLibrarys ? form.value(of: $0) : nil }
      default: nil
      }
    return value ?? form.value(of: bytes)
  }

  func normalized(_ value: Value) -> Value {
    guard downcases, let text = value.text else { return value }
    return Value(value.type, ArraySlice(text.lowercased().utf8))
  }
}
