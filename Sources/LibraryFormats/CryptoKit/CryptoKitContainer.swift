import FieldCrypto
import Primitives

/// A sealed box as a blob: `AES.GCM.SealedBox.combined`, or its three parts in JSON.
final class CryptoKitContainer: Container {
  private struct Parts: Decodable {
    var ciphertext: Data
    var nonce: Data
    var tag: Data
  }

  /// The first one seals.
  private let ciphers: [AESGCM]
  private let retired: [AESGCM]
  private let isJSON: Bool

  init(keys: [EncryptionKey], retired: [EncryptionKey], isJSON: Bool) throws {
    self.retired = try retired.map(AESGCM.init)
    self.isJSON = isJSON
    ciphers = try keys.map(AESGCM.init)
  }

  func seal(_ plaintext: [UInt8]) throws -> Value {
    let combined = try ciphers[0].sealCombined(plaintext)
    guard isJSON else { return Value(.blob, combined[...]) }
    let (nonce, tag) = (combined.prefix(AESGCM.nonceSize), combined.suffix(AESGCM.tagSize))
    let ciphertext = combined[nonce.endIndex..<tag.startIndex]
    let json =
      #"{"ciphertext":"\#(Base64.text(of: ciphertext))","nonce":"\#(Base64.text(of: nonce))","tag":"\#(Base64.text(of: tag))"}"#
    return Value(.blob, ArraySlice(json.utf8))
  }

  func open(_ stored: Value) throws -> Opening {
    if let plaintext = try open(stored, under: ciphers) { return .opened(plaintext) }
    if try open(stored, under: retired) != nil { return .refused(.unavailable(.retired)) }
    return .refused(Self.couldBeCiphertext(stored) ? .damaged : .plaintext)
  }

  func openUnderEarlierKey(_ stored: Value) throws -> [UInt8]? { try open(stored, under: Array(ciphers.dropFirst())) }

  /// A Postgres column that became bytea hands over its bytes under its earlier type; random ones are not UTF-8.
  static func couldBeCiphertext(_ stored: Value) -> Bool {
    stored.bytes.count >= AESGCM.shortestCombined
      && (stored.type == .blob || !JSONString.isUTF8(stored.bytes) || hasParts(stored))
  }

  static func hasParts(_ stored: Value) -> Bool {
    stored.bytes.first == UInt8(ascii: "{")
      && ["\"ciphertext\"", "\"nonce\"", "\"tag\""].count { stored.bytes.contains(Array($0.utf8)) } >= 2
  }

  private func open(_ stored: Value, under ciphers: [AESGCM]) throws -> [UInt8]? {
    guard !ciphers.isEmpty, let combined = isJSON ? Self.combinedParts(of: stored) : stored.bytes else { return nil }
    for cipher in ciphers {
      if let plaintext = try cipher.openCombined(combined) { return plaintext }
    }
    return nil
  }

  private static func combinedParts(of stored: Value) -> ArraySlice<UInt8>? {
    guard hasParts(stored), let parts = try? JSONDecoder().decode(Parts.self, from: Data(stored.bytes)),
      parts.nonce.count == AESGCM.nonceSize, parts.tag.count == AESGCM.tagSize
    else { return nil }
    return ArraySlice(parts.nonce + parts.ciphertext + parts.tag)
  }
}
