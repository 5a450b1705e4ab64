import CryptoKit
import Foundation

/// AES-256-GCM under one key.
package final class AESGCM {
  package static let nonceSize = 12
  package static let tagSize = 16

  private var key: SymmetricKey

  package init(key: SecretBytes) throws {
    self.key = key.withBytes { SymmetricKey(data: $0) }
  }

  package func use(_ key: SecretBytes) throws { self.key = key.withBytes { SymmetricKey(data: $0) } }

  /// Fills `sealed`, which is a tag longer than `plaintext`, with the ciphertext and then the tag.
  package func seal(
    _ plaintext: UnsafeRawBufferPointer, nonce: UnsafeRawBufferPointer, aad: UnsafeRawBufferPointer,
    into sealed: UnsafeMutableRawBufferPointer
  ) throws {
    precondition(sealed.count == plaintext.count + Self.tagSize)
    let box = try AES.GCM.seal(plaintext, using: key, nonce: AES.GCM.Nonce(data: nonce), authenticating: aad)
    sealed.copyBytes(from: box.ciphertext)
    UnsafeMutableRawBufferPointer(rebasing: sealed[plaintext.count...]).copyBytes(from: box.tag)
  }

  /// Appends the plaintext of `sealed` (ciphertext, then tag) if it is authentic. Otherwise it appends nothing.
  package func open(
    _ sealed: UnsafeRawBufferPointer, nonce: UnsafeRawBufferPointer, aad: UnsafeRawBufferPointer,
    into plaintext: inout [UInt8]
  ) throws -> Bool {
    guard sealed.count >= Self.tagSize else { return false }
    let box = try AES.GCM.SealedBox(combined: Array(nonce) + sealed)
    guard var opened = try? AES.GCM.open(box, using: key, authenticating: aad) else { return false }
    plaintext += opened
    opened.withUnsafeMutableBytes { (bytes: UnsafeMutableRawBufferPointer) in bytes.wipe() }
    return true
  }
}
