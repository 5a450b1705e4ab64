import FieldCrypto

/// What Lockbox encrypts for the type that a model declares.
struct LockboxCoding: PlaintextCoding {
  /// The types that it does not take as their own bytes.
  enum Declared: String {
    case boolean, integer, float, datetime
  }

  let shape: ValueShape
  let declared: Declared?

  func encode(_ value: Value) -> [UInt8]? {
    guard let declared else { return Array(value.bytes) }
    guard let text = String(validating: value.bytes, as: UTF8.self) else { return nil }
    switch declared {
    case .integer: return Int64(text).map { Self.bigEndian(UInt64(bitPattern: $0)) }
    case .float: return Double(text).map { Self.bigEndian($0.bitPattern) }
    case .boolean: return ["t": "t", "1": "t", "f": "f", "0": "f"][text].map { Array($0.utf8) }
    case .datetime: return Self.iso8601(text).map { Array($0.utf8) }
    }
  }

  func decode(_ bytes: [UInt8]) -> Value? {
    let word = bytes.count == 8 ? bytes.reduce(UInt64(0)) { $0 << 8 | UInt64($1) } : nil
    switch declared {
    case .integer: return word.map { shape.value(of: String(Int64(bitPattern: $0))) }
    case .float: return word.map { shape.value(of: spelling(of: Double(bitPattern: $0))) }
    case .boolean: return ["t": true, "f": false][String(decoding: bytes, as: UTF8.self)].map(shape.value)
    case .datetime: return timestamp(String(decoding: bytes, as: UTF8.self)).map(shape.value)
    case nil: return shape.value(of: bytes)
    }
  }

  private func spelling(of real: Double) -> String {
    let text = real.description
    guard shape == .real else { return text }
    return ["inf": "Infinity", "-inf": "-Infinity", "nan": "NaN"][text]
      ?? (text.hasSuffix(".0") ? String(text.dropLast(2)) : text)
  }

  private static func bigEndian(_ word: UInt64) -> [UInt8] { withUnsafeBytes(of: word.bigEndian, Array.init) }

  /// From a database's `2024-01-02 03:04:05.5` to Ruby's `2024-01-02T03:04:05.500000000Z`.
  private static func iso8601(_ text: String) -> String? {
    guard let match = text.wholeMatch(of: /(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(?:\+00)?/) else {
      return nil
    }
    return "\(match.1)T\(match.2).\(((match.3 ?? "") + "000000000").prefix(9))Z"
  }

  /// Postgres drops a fraction's last zeros. Rails stores six digits in SQLite, or none.
  private func timestamp(_ text: String) -> String? {
    guard let match = text.wholeMatch(of: /(\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d)\.(\d{9})Z/) else { return nil }
    let significant = match.3.count - match.3.reversed().prefix { $0 == "0" }.count
    let isPostgres = shape == .timestamp || shape == .timestampWithZone
    let fraction = significant == 0 ? "" : "." + match.3.prefix(isPostgres ? significant : max(significant, 6))
    return "\(match.1) \(match.2)\(fraction)\(shape == .timestampWithZone ? "+00" : "")"
  }
}
