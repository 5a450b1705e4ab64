import FieldCrypto

/// What Lockbox encrypts for the type that a model declares.
struct LockboxCoding: PlaintextCoding {
  /// The types that it does not take as their own bytes.
  enum Declared: String {
    case boolean, integer, float, decimal, datetime
  }

  let form: ColumnForm
  let declared: Declared?

  func encode(_ value: Value) -> [UInt8]? {
    guard let declared else { return Array(value.bytes) }
    guard let text = value.text else { return nil }
    switch declared {
    case .integer: return Int64(text).map { Self.bigEndian(UInt64(bitPattern: $0)) }
    case .float: return Double(text).map { Self.bigEndian($0.bitPattern) }
    case .decimal: return DecimalText(text) != nil || text == "NaN" ? Array(value.bytes) : nil
    case .boolean: return value.truth.map { Array(($0 ? "t" : "f").utf8) }
    case .datetime:
      return TimeText(text).map { Array(($0.spelled(places: 9, separator: "T", alwaysFraction: true) + "Z").utf8) }
    }
  }

  func decode(_ bytes: [UInt8]) -> Value? {
    let word = bytes.count == 8 ? bytes.reduce(UInt64(0)) { $0 << 8 | UInt64($1) } : nil
    var text: String { String(decoding: bytes, as: UTF8.self) }
    switch declared {
    case .integer: return word.map { form.value(of: String(Int64(bitPattern: $0))) }
    case .float: return word.map { value(of: Double(bitPattern: $0)) }
    case .decimal:
      return form.fixesSpellingOfNumbers
        ? DecimalText(text).map(form.value) ?? form.value(of: bytes) : form.value(of: bytes)
    case .boolean: return ["t": true, "f": false][text].map(form.value)
    case .datetime: return TimeText(text).map(form.value)
    case nil: return form.value(of: bytes)
    }
  }

  private func value(of real: Double) -> Value {
    guard form.shape == .real else { return form.value(of: real.description) }
    return DecimalText(real.description).map(form.value)
      ?? form.value(of: real.isNaN ? "NaN" : real < 0 ? "-Infinity" : "Infinity")
  }

  private static func bigEndian(_ word: UInt64) -> [UInt8] { withUnsafeBytes(of: word.bigEndian, Array.init) }
}
