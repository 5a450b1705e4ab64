import FieldCrypto
import Primitives

/// `AES.GCM.SealedBox.combined`, as a blob.
final class CryptoKitContainer: Container {
  /// The first one seals.
  private let ciphers: [AESGCM]
  private let retired: [AESGCM]

  init(keys: [EncryptionKey], retired: [EncryptionKey]) throws {
    self.retired = try retired.map(AESGCM.init)
    ciphers = try keys.map(AESGCM.init)
  }

  func seal(_ plaintext: [UInt8]) throws -> Value { Value(.blob, try ciphers[0].sealCombined(plaintext)[...]) }

  func open(_ stored: Value) throws -> Opening {
    if let plaintext = try ciphers[0].openCombined(stored.bytes) ?? openUnderEarlierKey(stored) {
      return .opened(plaintext)
    }
    if try retired.contains(where: { try $0.openCombined(stored.bytes) != nil }) {
      return .refused(.unavailable(.retired))
    }
    return .refused(Self.couldBeCiphertext(stored) ? .damaged : .plaintext)
  }

  func openUnderEarlierKey(_ stored: Value) throws -> [UInt8]? {
    for cipher in ciphers.dropFirst() {
      if let plaintext = try cipher.openCombined(stored.bytes) { return plaintext }
    }
    return nil
  }

  /// A Postgres column that became bytea hands over its bytes under its earlier type; random ones are not UTF-8.
  static func couldBeCiphertext(_ stored: Value) -> Bool {
    stored.bytes.count >= AESGCM.shortestCombined
      && (stored.type == .blob || String(validating: stored.bytes, as: UTF8.self) == nil)
  }
}
