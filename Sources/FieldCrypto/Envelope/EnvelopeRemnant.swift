import Primitives

/// What can still be read of a damaged envelope. With a whole nonce, it tells whether the envelope held a given value.
package struct EnvelopeRemnant {
  /// The start of a member's text, up to the first character that cannot be part of it.
  private struct Member {
    var text: [UInt8]
    var isWhole: Bool

    /// The bytes of its complete groups of characters, or of all of them if it is whole.
    var bytes: [UInt8] {
      (isWhole ? Base64URL.decode(text) : nil) ?? Base64URL.decode(Array(text.dropLast(text.count % 4))) ?? []
    }
  }

  private static let paddingBlock = 32

  private let keyID: KeyID?
  private let nonce: [UInt8]
  private let ciphertext: Member?
  private let tag: [UInt8]?
  private let aad: [UInt8]
  private let isPadded: Bool

  /// Nil if the nonce has not survived.
  package init?(_ stored: Value) {
    guard let nonce = Self.member("iv", in: stored.bytes)?.bytes, nonce.count == AESGCM.nonceSize else { return nil }
    self.nonce = nonce
    keyID = Self.member("kid", in: stored.bytes).flatMap { KeyID(hex: String(decoding: $0.text, as: UTF8.self)) }
    ciphertext = Self.member("ct", in: stored.bytes)
    tag = Self.member("tag", in: stored.bytes)?.bytes
    aad = Self.member("aad", in: stored.bytes)?.bytes ?? []
    isPadded = Self.member("alg", in: stored.bytes)?.text.reversed().starts(with: "-PAD".utf8.reversed()) == true
  }

  /// Nil if too little is left to tell. What is sealed here repeats a nonce, so it is compared and never stored.
  package func held(_ value: Value, of owner: OwnerID?, under keyring: any Keyring) throws -> Bool? {
    guard let ciphertext, let keyID, let key = try keyring.key(for: .values, id: keyID, owner: owner) else {
      return nil
    }
    let cipher = try AESGCM(key: key)
    let left = ciphertext.bytes
    var isPossible = false
    for plaintext in plaintexts(of: value, sealedSize: left.count) {
      let sealed = try cipher.seal(plaintext[...], nonce: nonce, aad: aad)
      let expected = Array(sealed.dropLast(AESGCM.tagSize))
      if tag == Array(sealed.suffix(AESGCM.tagSize)) { return true }
      if ciphertext.isWhole && left == expected { return true }
      // Many values begin alike, so a matching start proves nothing.
      if !ciphertext.isWhole && expected.starts(with: left) { isPossible = true }
    }
    return isPossible ? nil : false
  }

  /// The size of the padding is not recorded, so the usual one is tried, and the one that fits the ciphertext.
  private func plaintexts(of value: Value, sealedSize: Int) -> [[UInt8]] {
    guard isPadded else { return [Array(value.bytes)] }
    let marked = Array(value.bytes) + [0x80]
    let usual = (marked.count + Self.paddingBlock - 1) / Self.paddingBlock * Self.paddingBlock
    return [usual, max(sealedSize, marked.count)].map { marked + [UInt8](repeating: 0, count: $0 - marked.count) }
  }

  private static func member(_ name: String, in text: ArraySlice<UInt8>) -> Member? {
    guard let label = text.firstRange(of: Array("\"\(name)\":".utf8)) else { return nil }
    let quote = UInt8(ascii: "\"")
    let quoted = text[label.upperBound...].drop { $0 == UInt8(ascii: " ") }
    guard quoted.first == quote else { return nil }
    let content = quoted.dropFirst().prefix(while: Base64URL.contains)
    return Member(text: Array(content), isWhole: quoted.dropFirst(content.count + 1).first == quote)
  }
}
