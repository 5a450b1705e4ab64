#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Converts between Swift values and an envelope's plaintext.
///
/// The choice is made at run time, not by overloads, so that generic code seals a `String` as direct code does.
/// A coder's own error is dropped, since it may quote the value.
package enum Plaintext {
  package static func value<Plain: Encodable>(of plain: Plain, in dialect: DatabaseDialect, for context: String) throws
    -> Value
  {
    if Plain.self == String.self { return Value(text: unsafeBitCast(plain, to: String.self)) }
    if let present = (plain as? any Nullable)?.wrapped as? any Encodable {
      return try Self.value(of: present, in: dialect, for: context)
    }
    let value: Value?
    if let scalar = plain as? any Scalar {
      value = scalar.plaintext(in: dialect)
    } else {
      try refuseAmbiguous(Plain.self, for: context)
      value = try? encode(plain)
    }
    guard let value else { throw FieldCryptoError(.typeMismatch, "\(context): this \(Plain.self) cannot be stored") }
    return value
  }

  package static func read<Plain: Decodable>(_ type: Plain.Type, from value: Value, for context: String) throws -> Plain
  {
    let plain: Plain?
    if type == String.self {
      // Asking whether a type conforms takes longer than opening a value.
      plain = String(plaintext: value.bytes).map { unsafeBitCast($0, to: type) }
    } else if let scalar = type as? any Scalar.Type {
      plain = scalar.init(plaintext: value.bytes) as? Plain
    } else {
      try refuseAmbiguous(type, for: context)
      plain = decode(type, from: value)
    }
    guard let plain else {
      throw FieldCryptoError(.typeMismatch, "\(context): the \(value.type.name) value cannot be read as \(type)")
    }
    return plain
  }

  private static func refuseAmbiguous(_ type: Any.Type, for context: String) throws {
    if type is any Nullable.Type {
      throw FieldCryptoError(.misuse, "\(context): NULL is never encrypted, so unwrap the \(type)")
    }
    if type == Date.self {
      throw FieldCryptoError(.misuse, "\(context): use the text or number that the column holds, not a Date")
    }
  }

  /// A string or an integer is stored bare, so that a rollback can put it in an enum, text or integer column.
  private static func encode(_ plain: some Encodable) throws -> Value {
    let encoder = JSONEncoder()
    // Sorted, so that equal values have equal blind indexes.
    encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
    let json = try encoder.encode(plain)
    if json.first == UInt8(ascii: "\"") { return Value(text: try JSONDecoder().decode(String.self, from: json)) }
    return Value(Int64(String(decoding: json, as: UTF8.self)) == nil ? .json : .int, ArraySlice(json))
  }

  /// Text may be a bare string or, as in every SQLite column of documents, JSON. Its first character says which to try
  /// first.
  private static func decode<Plain: Decodable>(_ type: Plain.Type, from value: Value) -> Plain? {
    func asJSON() -> Plain? { try? JSONDecoder().decode(type, from: Data(value.bytes)) }
    func asString() -> Plain? {
      String(plaintext: value.bytes).flatMap { try? JSONDecoder().decode(type, from: JSONEncoder().encode($0)) }
    }
    guard value.type == .text || value.type == .blob else { return asJSON() }
    let isDocument = value.bytes.trimmingASCIIWhiteSpace.first.map("{[".utf8.contains) ?? false
    return isDocument ? asJSON() ?? asString() : asString() ?? asJSON()
  }
}

private protocol Nullable {
  var wrapped: Any? { get }
}

extension Optional: Nullable {
  fileprivate var wrapped: Any? { map { $0 } }
}
