import CryptoKit
import Foundation

/// HKDF (RFC 5869).
package enum HKDF {
  /// Unless it `extracts`, the secret is taken for the first step's result.
  package static func derive(
    from secret: UnsafeRawBufferPointer, salt: [UInt8], info: [UInt8], digest: String = "sha256", extracts: Bool = true,
    into output: UnsafeMutableRawBufferPointer
  ) throws {
    func derive<Hash: HashFunction>(with _: Hash.Type) -> SymmetricKey {
      guard extracts else {
        return CryptoKit.HKDF<Hash>.expand(pseudoRandomKey: secret, info: info, outputByteCount: output.count)
      }
      return CryptoKit.HKDF<Hash>.deriveKey(
        inputKeyMaterial: SymmetricKey(data: secret), salt: salt, info: info, outputByteCount: output.count)
    }
    let key = digest == "sha384" ? derive(with: SHA384.self) : derive(with: SHA256.self)
    key.withUnsafeBytes { output.copyMemory(from: $0) }
  }
}
