import FieldCrypto

/// The bytes that a library encrypts for a value, and the value that they stand for in a column of a given shape.
///
/// These formats record no type, so a value may be sealed only if `isExact` finds that it would come back the same.
package protocol PlaintextCoding {
  var shape: ValueShape { get }

  /// Nil for a value that the library has no way to hold.
  func encode(_ value: Value) -> [UInt8]?
  func decode(_ bytes: [UInt8]) -> Value?
  /// What comes back of a value, where the format gives something up by design.
  func normalized(_ value: Value) -> Value
  /// Whether a value is safe to meet in a run, as far as can be told with no key.
  func admits(_ stored: Value) -> Bool
}

extension PlaintextCoding {
  package func decode(_ bytes: [UInt8]) -> Value? { shape.value(of: bytes) }

  package func normalized(_ value: Value) -> Value { value }

  package func admits(_ stored: Value) -> Bool { isExact(for: stored) }

  package func isExact(for value: Value) -> Bool { encode(value).flatMap(decode) == normalized(value) }
}

extension ValueShape {
  /// What a column of this shape makes of these bytes.
  func value(of bytes: [UInt8]) -> Value { Value(type(of: bytes), bytes[...]) }

  func value(of text: String) -> Value { value(of: Array(text.utf8)) }

  func value(of truth: Bool) -> Value {
    if self == .boolean { return value(of: truth ? "t" : "f") }
    return value(of: truth ? "1" : "0")
  }

  private func type(of bytes: [UInt8]) -> ValueType {
    switch self {
    case .int: return .int
    case .real: return .real
    case .blob: return .blob
    case .json, .textArray, .numberArray, .booleanArray: return .json
    case .number:
      let text = String(decoding: bytes.prefix(40), as: UTF8.self)
      if Int64(text)?.description == text { return .int }
      return Double(text)?.description == text ? .real : .text
    default: return .text
    }
  }
}
