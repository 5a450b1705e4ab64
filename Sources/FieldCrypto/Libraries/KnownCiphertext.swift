#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// A layout by which ciphertext can be recognised with no key. Such a value is never taken for plaintext.
package enum KnownCiphertext: String, CaseIterable, Sendable {
  case envelope = "migrator"
  case rails = "Rails"
  case prisma = "Prisma"
  case fernet = "Fernet"
  case laravel = "Laravel"

  /// How the other libraries' values begin, all equally long. `jsonb` puts a Rails message's headers first.
  package static let starts = [#"{"p":"#, #"{"h":"#, "v1.ae", "gAAAA", "eyJpd"]
  /// A version, a time, an IV and a MAC, around blocks of 16 bytes.
  private static let fernetFrame = 57

  package init?(_ value: Value) {
    let bytes = value.bytes
    guard bytes.count >= 40 else { return nil }
    switch bytes.first {
    case UInt8(ascii: "{") where Self.isRails(bytes): self = .rails
    case UInt8(ascii: "{") where Self.isEnvelope(bytes): self = .envelope
    case UInt8(ascii: "v") where bytes.starts(with: "v1.aesgcm256.".utf8): self = .prisma
    case UInt8(ascii: "g") where Self.isFernet(bytes): self = .fernet
    case UInt8(ascii: "e") where Self.isLaravel(bytes): self = .laravel
    default: return nil
    }
  }

  private static func isEnvelope(_ bytes: ArraySlice<UInt8>) -> Bool {
    EnvelopeTraces.hasMembers(bytes) && has(["alg", "iv", "ct", "tag"], in: bytes)
  }

  private static func isRails(_ bytes: ArraySlice<UInt8>) -> Bool {
    guard bytes.starts(with: #"{"p":"#.utf8) || bytes.starts(with: #"{"h":"#.utf8), let message = JSONDocument(bytes),
      let headers = message.members(of: 0, named: Array("h".utf8)).first
    else { return false }
    return has(["p"], in: bytes) && has(["iv", "at"], in: message.text(of: headers))
  }

  private static func isFernet(_ bytes: ArraySlice<UInt8>) -> Bool {
    guard bytes.starts(with: "gAAAA".utf8), let token = Base64URL.decode(Array(bytes.trimmingASCIIWhiteSpace)) else {
      return false
    }
    return token.count > fernetFrame && (token.count - fernetFrame).isMultiple(of: 16)
  }

  private static func isLaravel(_ bytes: ArraySlice<UInt8>) -> Bool {
    guard bytes.starts(with: "eyJpdiI6".utf8), let json = Data(base64Encoded: Data(bytes.trimmingASCIIWhiteSpace))
    else { return false }
    return has(["iv", "value", "mac"], in: ArraySlice(json))
  }

  private static func has(_ names: [String], in json: ArraySlice<UInt8>) -> Bool {
    guard let object = JSONDocument(json) else { return false }
    return names.allSatisfy { !object.members(of: 0, named: Array($0.utf8)).isEmpty }
  }
}
