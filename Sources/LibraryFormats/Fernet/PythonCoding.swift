import FieldCrypto

/// Python's `str` of the value that a driver would give.
struct PythonCoding: PlaintextCoding {
  let form: ColumnForm
  /// Whether the application has its times in UTC, and knows it.
  let namesZone: Bool

  func encode(_ value: Value) -> [UInt8]? {
    if form.kind == .bytes || form.kind == .unknown { return Array(value.bytes) }
    guard let text = value.text else { return nil }
    let spelled: String? =
      switch form.kind {
      case .boolean: value.truth.map { $0 ? "True" : "False" }
      case .float: DecimalText(text) == nil ? text : Double(text)?.description
      case .datetime: TimeText(text).map { $0.spelled(places: 6) + (namesZone ? "+00:00" : "") }
      default: text
      }
    return spelled.map { Array($0.utf8) }
  }

  func decode(_ bytes: [UInt8]) -> Value? {
    var text: String { String(decoding: bytes, as: UTF8.self) }
    let value: Value? =
      switch form.kind {
      case .boolean: ["True": true, "1": true, "False": false, "0": false][text].map(form.value)
      case .decimal, .float: form.fixesSpellingOfNumbers ? DecimalText(text).map(form.value) : nil
      case .datetime: TimeText(text).map(form.value)
      default: nil
      }
    return value ?? form.value(of: bytes)
  }
}
