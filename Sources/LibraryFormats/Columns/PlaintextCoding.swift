import FieldCrypto

/// The bytes that a library encrypts for a value, and the value that they stand for in a column of a given form.
///
/// These formats record no type, so a value may be sealed only if `isExact` finds that it would come back the same.
package protocol PlaintextCoding {
  var form: ColumnForm { get }
  /// Nil for a value that the library has no way to hold.
  func encode(_ value: Value) -> [UInt8]?
  func decode(_ bytes: [UInt8]) -> Value?
  /// What comes back of a value, where the format gives something up by design.
  func normalized(_ value: Value) -> Value
  /// Whether these bytes stand for NULL.
  func isNull(_ bytes: [UInt8]) -> Bool
  /// Whether the library misreads, or cannot find, a value that is sealed as its column spells it.
  var needsOwnSpelling: Bool { get }
}

extension PlaintextCoding {
  package func decode(_ bytes: [UInt8]) -> Value? { form.value(of: bytes) }

  package func normalized(_ value: Value) -> Value { value }

  package func isNull(_ bytes: [UInt8]) -> Bool { false }

  package var needsOwnSpelling: Bool { false }

  package func isExact(for value: Value) -> Bool { encode(value).flatMap(decode) == normalized(value) }
}

/// A value's own bytes.
struct VerbatimCoding: PlaintextCoding {
  let form: ColumnForm
  /// For a library that takes strings alone.
  var isTextOnly = false
  var lengths = 0...Int.max

  func encode(_ value: Value) -> [UInt8]? {
    lengths.contains(value.bytes.count) && (!isTextOnly || JSONString.isUTF8(value.bytes)) ? Array(value.bytes) : nil
  }
}
