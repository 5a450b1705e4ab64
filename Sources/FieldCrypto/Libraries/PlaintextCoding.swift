#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// The bytes that a library encrypts for a value, and the value that they stand for in a column of a given shape.
///
/// These formats record no type, so a value may be sealed only if `isExact` finds that it would come back the same.
package struct PlaintextCoding {
  private let settings: LibrarySettings
  private let shape: ValueShape

  package init(_ settings: LibrarySettings, shape: ValueShape) {
    self.settings = settings
    self.shape = shape
  }

  /// `downcase` gives up the letter case by design, and nothing else.
  package func isExact(for value: Value) -> Bool { encode(value).flatMap(decode) == normalized(value) }

  /// Whether a value is safe to meet in a run, as far as can be told with no key.
  package func admits(_ stored: Value) -> Bool {
    isExact(for: stored) || (settings.name == .cryptokit && CryptoKitContainer.couldBeCiphertext(stored))
  }

  /// What comes back of a value.
  package func normalized(_ value: Value) -> Value {
    guard settings.downcases, let text = String(validating: value.bytes, as: UTF8.self) else { return value }
    return Value(value.type, ArraySlice(text.lowercased().utf8))
  }

  func encode(_ value: Value) -> [UInt8]? {
    let value = normalized(value)
    let text = String(validating: value.bytes, as: UTF8.self)
    if settings.encoding == .json { return json(of: value, text: text) }
    switch settings.type {
    case .integer: return text.flatMap { Int64($0) }.map { Self.bigEndian(UInt64(bitPattern: $0)) }
    case .float: return text.flatMap(Double.init).map { Self.bigEndian($0.bitPattern) }
    case .boolean: return text.flatMap { ["t": "t", "1": "t", "f": "f", "0": "f"][$0] }.map { Array($0.utf8) }
    case .datetime: return text.flatMap(Self.iso8601).map { Array($0.utf8) }
    default: return settings.name == .prisma && text == nil ? nil : Array(value.bytes)
    }
  }

  func decode(_ bytes: [UInt8]) -> Value? {
    if settings.encoding == .json { return value(ofJSON: bytes) }
    let word = bytes.count == 8 ? bytes.reduce(UInt64(0)) { $0 << 8 | UInt64($1) } : nil
    switch settings.type {
    case .integer: return word.map { typed(String(Int64(bitPattern: $0))) }
    case .float: return word.map { typed(spelling(of: Double(bitPattern: $0))) }
    case .boolean: return ["t": true, "f": false][String(decoding: bytes, as: UTF8.self)].map(boolean)
    case .datetime: return timestamp(String(decoding: bytes, as: UTF8.self)).map(typed)
    default: return typed(bytes)
    }
  }

  private func typed(_ text: String) -> Value { typed(Array(text.utf8)) }

  private func typed(_ bytes: [UInt8]) -> Value {
    let type: ValueType
    switch shape {
    case .int: type = .int
    case .real: type = .real
    case .blob: type = .blob
    case .json, .textArray, .numberArray, .booleanArray: type = .json
    case .number:
      let text = String(decoding: bytes.prefix(40), as: UTF8.self)
      type = Int64(text)?.description == text ? .int : Double(text)?.description == text ? .real : .text
    default: type = .text
    }
    return Value(type, bytes[...])
  }

  private func boolean(_ truth: Bool) -> Value { typed(shape == .boolean ? (truth ? "t" : "f") : (truth ? "1" : "0")) }

  private func spelling(of real: Double) -> String {
    let text = real.description
    guard shape == .real else { return text }
    return ["inf": "Infinity", "-inf": "-Infinity", "nan": "NaN"][text]
      ?? (text.hasSuffix(".0") ? String(text.dropLast(2)) : text)
  }

  private static func bigEndian(_ word: UInt64) -> [UInt8] {
    (0..<8).reversed().map { UInt8(truncatingIfNeeded: word >> (8 * $0)) }
  }
}

// What `JSONEncoder` makes of the Swift type that the column would have.
extension PlaintextCoding {
  private func json(of value: Value, text: String?) -> [UInt8]? {
    if value.type == .blob { return (try? JSONEncoder().encode(Data(value.bytes))).map(Array.init) }
    if shape == .boolean { return Array((text == "t" ? "true" : "false").utf8) }
    if value.type == .json { return Array(value.bytes) }
    if value.type == .text && shape != .decimal && shape.decimalPlaces == nil {
      return text.flatMap { try? JSONEncoder().encode($0) }.map(Array.init)
    }
    return (try? JSONDecoder().decode(Double.self, from: Data(value.bytes))) == nil ? nil : Array(value.bytes)
  }

  private func value(ofJSON bytes: [UInt8]) -> Value? {
    func decoded<Content: Decodable>(_ type: Content.Type) -> Content? {
      try? JSONDecoder().decode(type, from: Data(bytes))
    }
    if shape == .blob, let data = decoded(Data.self) { return Value(.blob, ArraySlice(data)) }
    if typed(bytes).type == .json { return typed(bytes) }
    if let text = decoded(String.self) { return Value(text: text) }
    return decoded(Bool.self).map(boolean) ?? typed(bytes)
  }
}

// Between a database's `2024-01-02 03:04:05.5` and Ruby's `2024-01-02T03:04:05.500000000Z`.
extension PlaintextCoding {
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
