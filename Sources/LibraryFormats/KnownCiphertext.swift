import FieldCrypto
import Wording

/// A layout by which ciphertext can be recognised with no key. Such a value is never taken for plaintext.
package struct KnownCiphertext: Sendable {
  /// As people call it.
  package let title: String
  /// The `format` in which a policy can go on with it, if there is one.
  package let format: String?
  /// How its values may begin, each five bytes long.
  let beginnings: [String]
  let matches: @Sendable (ArraySlice<UInt8>) -> Bool

  private static let all = FormatRegistry.all.compactMap(\.signature) + [envelope, fernet, laravel]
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

  private static let fernet = KnownCiphertext(title: "Fernet", format: nil, beginnings: ["gAAAA"]) { bytes in
    // A version, a time, an IV and a MAC, around blocks of 16 bytes.
    let frame = 57
    guard bytes.starts(with: "gAAAA".utf8), let token = Base64URL.decode(Array(bytes.trimmingASCIIWhiteSpace)) else {
      return false
    }
    return token.count > frame && (token.count - frame).isMultiple(of: 16)
  }

  private static let laravel = KnownCiphertext(title: "Laravel", format: nil, beginnings: ["eyJpd"]) { bytes in
    guard bytes.starts(with: "eyJpdiI6".utf8), let json = Data(base64Encoded: Data(bytes.trimmingASCIIWhiteSpace))
    else { return false }
    return has(["iv", "value", "mac"], in: ArraySlice(json))
  }
}
