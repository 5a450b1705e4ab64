import FieldCrypto
import Primitives

/// prisma-field-encryption's `v1.aesgcm256.<fingerprint>.<nonce>.<ciphertext and tag>`.
final class PrismaContainer: Container {
  private static let start = Array(PrismaFormat.valuePrefix.utf8)
  private static let dot = UInt8(ascii: ".")

  private let cipher: AESGCM
  private let fingerprint: [UInt8]

  /// The fingerprint is of the key's text, as it was written.
  init(key: EncryptionKey, text written: String?) throws {
    cipher = try AESGCM(key: key)
    var text = written.map { Array($0.utf8.trimmingASCIIWhiteSpace) } ?? key.prismaText
    defer { text.wipe() }
    fingerprint = try Array(Hex.string(Digest.hash(text[...]).prefix(4)).utf8)
  }

  func seal(_ plaintext: [UInt8]) throws -> Value {
    let combined = try cipher.sealCombined(plaintext)
    let parts = [combined.prefix(AESGCM.nonceSize), combined.dropFirst(AESGCM.nonceSize)].map {
      Base64URL.encodePadded(Array($0))
    }
    return Value(.text, ArraySlice(Self.start + ([fingerprint] + parts).joined(separator: [Self.dot])))
  }

  func open(_ stored: Value) throws -> Opening {
    guard stored.bytes.starts(with: Self.start) else { return .refused(.plaintext) }
    let parts = stored.bytes.dropFirst(Self.start.count).split(separator: Self.dot)
    let decoded = parts.dropFirst().compactMap { Base64URL.decode($0.filter { $0 != UInt8(ascii: "=") }) }
    guard parts.count == 3, decoded.count == 2, decoded[0].count == AESGCM.nonceSize else { return .refused(.damaged) }
    if let plaintext = try cipher.open(decoded[1][...], nonce: decoded[0]) { return .opened(plaintext) }
    return .refused(parts[0].elementsEqual(fingerprint) ? .damaged : .foreign)
  }
}
