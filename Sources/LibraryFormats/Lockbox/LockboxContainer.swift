import FieldCrypto
import Primitives

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Base64 of nonce, ciphertext and tag, under a key for each column. The empty string stays as it is.
final class LockboxContainer: Container {
  private let cipher: AESGCM

  convenience init(masterKey: EncryptionKey, table: String, column: String) throws {
    try self.init(columnKey: Self.columnKey(from: masterKey, table: table, column: column))
  }

  init(columnKey: EncryptionKey) throws {
    cipher = try AESGCM(key: columnKey)
  }

  static func columnKey(from master: EncryptionKey, table: String, column: String) throws -> EncryptionKey {
    let info = [UInt8](repeating: 0xB4, count: 32) + column.utf8
    return try EncryptionKey { output in
      try master.withBytes {
        try HKDF.derive(from: $0, salt: Array(table.utf8), info: info, digest: "sha384", into: output)
      }
    }
  }

  func seal(_ plaintext: [UInt8]) throws -> Value {
    Value(text: plaintext.isEmpty ? "" : Data(try cipher.sealCombined(plaintext)).base64EncodedString())
  }

  func open(_ stored: Value) throws -> Opening {
    if stored.bytes.isEmpty { return .opened([]) }
    let combined = Array(Data(base64Encoded: Data(stored.bytes)) ?? Data())
    if let plaintext = try cipher.openCombined(combined[...]) { return .opened(plaintext) }
    return .refused(stored.bytes.count * 3 / 4 >= AESGCM.shortestCombined ? .damaged : .plaintext)
  }
}
