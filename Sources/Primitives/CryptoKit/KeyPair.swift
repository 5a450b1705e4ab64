import CryptoKit
import Foundation

/// A key pair for ECDH on P-256. CryptoKit has no secp256k1.
package final class KeyPair {
  private let key: P256.KeyAgreement.PrivateKey

  package init() throws { key = P256.KeyAgreement.PrivateKey() }

  /// From a DER ECPrivateKey, alone or in PKCS #8.
  package init(privateKey: [UInt8]) throws {
    guard let key = try? P256.KeyAgreement.PrivateKey(derRepresentation: privateKey) else {
      throw PrimitiveError.invalidKeyEncoding
    }
    self.key = key
  }

  /// A DER SubjectPublicKeyInfo.
  package func publicKey() throws -> [UInt8] { Array(key.publicKey.derRepresentation) }

  /// In PKCS #8, which the caller wipes.
  package func privateKey() throws -> [UInt8] { Array(key.derRepresentation) }

  /// Writes the secret that this pair shares with the holder of `publicKey`.
  package func agree(with publicKey: [UInt8], into secret: UnsafeMutableRawBufferPointer) throws {
    guard let peer = try? P256.KeyAgreement.PublicKey(derRepresentation: publicKey) else {
      throw PrimitiveError.invalidKeyEncoding
    }
    try key.sharedSecretFromKeyAgreement(with: peer).withUnsafeBytes { secret.copyMemory(from: $0) }
  }
}
