import FieldCrypto
import Primitives

/// Base64 of a version, a nonce, ChaCha20 of the text with its length and padding, and an HMAC.
final class NIP44Container: Container {
  static let lengths = 1...65_535
  private static let version: UInt8 = 2
  private static let nonceSize = 32
  private static let macSize = 32
  /// The characters of the shortest payload.
  private static let shortest = 132

  private let conversationKey: EncryptionKey

  init(conversationKey: EncryptionKey) {
    self.conversationKey = conversationKey
  }

  /// Nil unless it has a payload's shape.
  static func payload(in stored: Value) -> [UInt8]? {
    guard couldBePayload(stored), let payload = Base64.bytes(of: stored.bytes) else { return nil }
    let padded = payload.count - 1 - nonceSize - 2 - macSize
    return padded <= lengths.upperBound + 1 && paddedLength(of: padded) == padded ? payload : nil
  }

  static func paddedLength(of length: Int) -> Int {
    guard length > 32 else { return 32 }
    let nextPower = 1 << (Int.bitWidth - (length - 1).leadingZeroBitCount)
    let chunk = nextPower <= 256 ? 32 : nextPower / 8
    return chunk * ((length - 1) / chunk + 1)
  }

  func seal(_ plaintext: [UInt8]) throws -> Value { try seal(plaintext, nonce: RandomBytes.draw(Self.nonceSize)) }

  func seal(_ plaintext: [UInt8], nonce: [UInt8]) throws -> Value {
    guard Self.lengths.contains(plaintext.count) else { throw CryptoError.notOfDeclaredType }
    let length = [UInt8(plaintext.count >> 8), UInt8(plaintext.count & 0xFF)]
    let padded =
      length + plaintext + [UInt8](repeating: 0, count: Self.paddedLength(of: plaintext.count) - plaintext.count)
    return try withKeys(for: nonce) { key, iv, macKey in
      let signed = try nonce + PlainCipher.chaCha20.encrypt(padded[...], key: key, iv: iv)
      return Value(text: Base64.text(of: try [Self.version] + signed + HMAC.code(of: signed[...], key: macKey)))
    }
  }

  /// A payload names no key, so one that is whole and fails is taken to be under another.
  func open(_ stored: Value) throws -> Opening {
    guard let payload = Self.payload(in: stored) else {
      return .refused(Self.couldBePayload(stored) ? .damaged : .plaintext)
    }
    let signed = payload.dropFirst().dropLast(Self.macSize)
    return try withKeys(for: Array(signed.prefix(Self.nonceSize))) { key, iv, macKey in
      guard HMAC.areEqual(try HMAC.code(of: signed, key: macKey), Array(payload.suffix(Self.macSize))) else {
        return .refused(.foreign)
      }
      guard let padded = try PlainCipher.chaCha20.decrypt(signed.dropFirst(Self.nonceSize), key: key, iv: iv),
        case let length = Int(padded[0]) << 8 | Int(padded[1]), length > 0,
        padded.count == 2 + Self.paddedLength(of: length)
      else { return .refused(.damaged) }
      return .opened(Array(padded[2..<(2 + length)]))
    }
  }

  /// Whether it starts with the version, and is long enough, though it may be cut off.
  private static func couldBePayload(_ stored: Value) -> Bool {
    stored.bytes.count >= shortest && Base64.bytes(of: stored.bytes.prefix(4))?.first == version
      && Base64.isAlphabet(of: stored.bytes)
  }

  private func withKeys<Result>(
    for nonce: [UInt8],
    _ body: (_ key: UnsafeRawBufferPointer, _ iv: [UInt8], _ macKey: UnsafeRawBufferPointer) throws -> Result
  ) throws -> Result {
    var keys = [UInt8](repeating: 0, count: 76)
    defer { keys.wipe() }
    return try keys.withUnsafeMutableBytes { keys in
      try conversationKey.withBytes { try HKDF.derive(from: $0, salt: [], info: nonce, extracts: false, into: keys) }
      return try body(
        UnsafeRawBufferPointer(rebasing: keys[..<32]), [0, 0, 0, 0] + keys[32..<44],
        UnsafeRawBufferPointer(rebasing: keys[44...]))
    }
  }
}
