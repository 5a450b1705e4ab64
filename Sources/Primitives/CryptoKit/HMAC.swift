import CryptoKit
import Foundation

/// HMAC-SHA256 under one key.
package final class HMAC {
  private typealias Function = CryptoKit.HMAC<SHA256>

  private let key: SymmetricKey

  package init(key: SecretBytes) throws {
    self.key = key.withBytes { SymmetricKey(data: $0) }
  }

  package func code(of message: ArraySlice<UInt8>) throws -> [UInt8] {
    Array(Function.authenticationCode(for: message, using: key))
  }

  /// For a key that serves one message, or is not of the usual size.
  package static func code(of message: ArraySlice<UInt8>, key: UnsafeRawBufferPointer) throws -> [UInt8] {
    Array(Function.authenticationCode(for: message, using: SymmetricKey(data: key)))
  }

  /// Compares two codes in constant time, as CryptoKit compares keys.
  package static func areEqual(_ one: [UInt8], _ other: [UInt8]) -> Bool {
    one.count == other.count && (one.isEmpty || SymmetricKey(data: one) == SymmetricKey(data: other))
  }
}
