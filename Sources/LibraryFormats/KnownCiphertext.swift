import FieldCrypto
import Wording

/// A layout by which ciphertext can be recognised with no key. Such a value is never taken for plaintext.
package struct KnownCiphertext: Sendable {
  /// As people call it.
  package let title: String
  /// As a policy spells it.
  package let format: String
  /// How its values may begin, each five bytes long.
  let beginnings: [String]
  let matches: @Sendable (ArraySlice<UInt8>) -> Bool

  private static let all = FormatRegistry.all.compactMap(\.signature) + [envelope]
  private static let firstBytes = starts.compactMap(\.utf8.first).uniqued() + [UInt8(ascii: "{")]
  /// In bytes.
  package static let shortest = 40

  /// How the other libraries' values begin.
  package static let starts: [String] = all.flatMap(\.beginnings)

  package static func recognizing(_ value: Value) -> KnownCiphertext? {
    guard value.bytes.count >= shortest, let first = value.bytes.first, firstBytes.contains(first) else { return nil }
    return all.first { $0.matches(value.bytes) }
  }

  static func has(_ names: [String], in json: ArraySlice<UInt8>) -> Bool {
    guard let object = JSONDocument(json) else { return false }
    return names.allSatisfy { !object.members(of: 0, named: Array($0.utf8)).isEmpty }
  }
}

extension KnownCiphertext {
  private static let envelope = KnownCiphertext(title: "migrator", format: FormatRegistry.envelope, beginnings: []) {
    $0.first == UInt8(ascii: "{") && EnvelopeTraces.hasMembers($0) && has(["alg", "iv", "ct", "tag"], in: $0)
  }

}
