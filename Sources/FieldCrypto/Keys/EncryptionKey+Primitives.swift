import Primitives

extension AESGCM {
  package convenience init(key: EncryptionKey) throws { try self.init(key: key.secret) }

  package static let shortestCombined = nonceSize + tagSize

  /// Nonce, ciphertext and tag, in that order.
  package func sealCombined(_ plaintext: [UInt8]) throws -> [UInt8] {
    let nonce = try RandomBytes.draw(Self.nonceSize)
    return try nonce + seal(plaintext[...], nonce: nonce)
  }

  package func openCombined(_ combined: ArraySlice<UInt8>) throws -> [UInt8]? {
    guard combined.count >= Self.shortestCombined else { return nil }
    return try open(combined.dropFirst(Self.nonceSize), nonce: Array(combined.prefix(Self.nonceSize)))
  }
}

extension HMAC {
  package convenience init(key: EncryptionKey) throws { try self.init(key: key.secret) }
}

extension KeyPair {
  package convenience init(unwrapping wrapped: String, under wrappingKey: EncryptionKey, context: String) throws {
    var bytes = try wrappingKey.withUnwrapped(wrapped, context: context) { $0.map(\.self) }
    defer { bytes.wipe() }
    do {
      try self.init(privateKey: bytes)
    } catch PrimitiveError.invalidKeyEncoding {
      throw CryptoError.damagedWrappedKey
    }
  }

  /// The private key, sealed for storage.
  package func wrapped(under wrappingKey: EncryptionKey, context: String) throws -> String {
    var bytes = try privateKey()
    defer { bytes.wipe() }
    return try wrappingKey.wrap(bytes: bytes, context: context)
  }

  /// HKDF of the secret that this pair shares with the holder of `publicKey`.
  package func sharedKey(with publicKey: [UInt8], salt: [UInt8], label: String) throws -> EncryptionKey {
    do {
      return try EncryptionKey { try agree(with: publicKey, into: $0) }.derived(salt: salt, info: Array(label.utf8))
    } catch PrimitiveError.invalidKeyEncoding {
      throw CryptoError.damagedWrappedKey
    }
  }
}
