/// Apple's systems have none, so new passphrases there go through PBKDF2.
package struct Argon2 {
  package static let isAvailable = false

  package init(memoryKiB: Int, passes: Int, lanes: Int) {}

  package func derive(from password: [UInt8], salt: [UInt8], into output: UnsafeMutableRawBufferPointer) throws {
    throw PrimitiveError.failure(
      library: "CryptoKit", operation: "derive a key",
      reason: "it has no Argon2; use a passphrase that goes through PBKDF2")
  }
}
