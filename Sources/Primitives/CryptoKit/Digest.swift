import CryptoKit
import Foundation

/// SHA-256 of bytes that arrive in pieces.
package final class Digest {
  private var hasher = SHA256()

  package init() throws {}

  package static func hash(_ bytes: ArraySlice<UInt8>) throws -> [UInt8] { Array(SHA256.hash(data: bytes)) }

  /// Only to name a key as another library does.
  package static func sha1(of bytes: UnsafeRawBufferPointer) throws -> [UInt8] {
    Array(Insecure.SHA1.hash(data: bytes))
  }

  package func update(_ bytes: ArraySlice<UInt8>) throws { hasher.update(data: bytes) }

  /// Returns the 32 bytes of the digest, and starts a new one.
  package func finish() throws -> [UInt8] {
    defer { hasher = SHA256() }
    return Array(hasher.finalize())
  }
}
