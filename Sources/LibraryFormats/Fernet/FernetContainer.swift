import FieldCrypto
import Primitives

/// Base64url of a version, a time, an IV, AES-128-CBC and an HMAC. The key's first half signs, and its second encrypts.
final class FernetContainer: Container {
  private static let version: UInt8 = 0x80
  private static let ivRange = 9..<25
  private static let macSize = 32
  private static let half = 16

  private let key: EncryptionKey

  init(key: EncryptionKey) {
    self.key = key
  }

  /// Nil unless it has a token's shape.
  static func token(in text: ArraySlice<UInt8>) -> [UInt8]? {
    guard text.starts(with: FernetFormat.start.utf8), let token = Base64URL.decodePadded(text) else { return nil }
    let blocks = token.count - ivRange.upperBound - macSize
    return blocks > 0 && blocks.isMultiple(of: PlainCipher.ivSize) ? token : nil
  }

  func seal(_ plaintext: [UInt8]) throws -> Value {
    let iv = try RandomBytes.draw(PlainCipher.ivSize)
    let time = withUnsafeBytes(of: UInt64(max(0, Date().timeIntervalSince1970)).bigEndian, Array.init)
    let signed =
      try [Self.version] + time + iv
      + withEncryptionKey { try PlainCipher.aes128CBC.encrypt(plaintext[...], key: $0, iv: iv) }
    return Value(.text, Base64URL.encodePadded(try signed + code(of: signed[...]))[...])
  }

  /// A token names no key, so one that is whole and fails is taken to be under another.
  func open(_ stored: Value) throws -> Opening {
    guard let token = Self.token(in: stored.bytes.trimmingASCIIWhiteSpace) else {
      return .refused(stored.bytes.starts(with: (FernetFormat.start + "A").utf8) ? .damaged : .plaintext)
    }
    let signed = token.dropLast(Self.macSize)
    guard HMAC.areEqual(try code(of: signed), Array(token.suffix(Self.macSize))) else { return .refused(.foreign) }
    let plaintext = try withEncryptionKey {
      try PlainCipher.aes128CBC.decrypt(signed[Self.ivRange.upperBound...], key: $0, iv: Array(token[Self.ivRange]))
    }
    return plaintext.map(Opening.opened) ?? .refused(.damaged)
  }

  private func code(of message: ArraySlice<UInt8>) throws -> [UInt8] {
    try key.withBytes { try HMAC.code(of: message, key: UnsafeRawBufferPointer(rebasing: $0[..<Self.half])) }
  }

  private func withEncryptionKey<Result>(_ body: (UnsafeRawBufferPointer) throws -> Result) rethrows -> Result {
    try key.withBytes { try body(UnsafeRawBufferPointer(rebasing: $0[Self.half...])) }
  }
}
