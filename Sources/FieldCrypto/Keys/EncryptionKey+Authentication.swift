import Primitives

extension EncryptionKey {
  /// HMAC-SHA256 of `message`, in hex.
  package func code(of message: [UInt8]) throws -> String { Hex.string(try HMAC(key: self).code(of: message[...])) }

  /// Compares in constant time.
  package func isCode(_ claimed: String, of message: [UInt8]) throws -> Bool {
    HMAC.areEqual(Array(claimed.utf8), Array(try code(of: message).utf8))
  }
}
