import CommonCrypto

// What CryptoKit lacks, and CommonCrypto has.

/// PBKDF2 with HMAC (RFC 8018).
package enum PBKDF2 {
  package static func derive(
    from password: [UInt8], salt: [UInt8], rounds: Int, digest: String, into output: UnsafeMutableRawBufferPointer
  ) throws {
    let function = CCPseudoRandomAlgorithm(digest == "sha1" ? kCCPRFHmacAlgSHA1 : kCCPRFHmacAlgSHA256)
    let status = password.withUnsafeBytes { password in
      CCKeyDerivationPBKDF(
        CCPBKDFAlgorithm(kCCPBKDF2), password.baseAddress?.assumingMemoryBound(to: CChar.self), password.count, salt,
        salt.count,
        function, UInt32(clamping: rounds), output.baseAddress?.assumingMemoryBound(to: UInt8.self), output.count)
    }
    guard status == kCCSuccess else {
      throw PrimitiveError.failure(library: "CommonCrypto", operation: "derive a key", reason: "status \(status)")
    }
  }
}

/// The ciphers that authenticate nothing. Their caller checks a MAC before it decrypts.
package enum PlainCipher {
  case aes128CBC, aes256CBC, chaCha20

  package static let ivSize = 16

  package func encrypt(_ plaintext: ArraySlice<UInt8>, key: UnsafeRawBufferPointer, iv: [UInt8]) throws -> [UInt8] {
    guard let sealed = try run(kCCEncrypt, on: Array(plaintext), key: key, iv: iv) else {
      throw PrimitiveError.failure(library: "CommonCrypto", operation: "encrypt", reason: "it refused the key")
    }
    return sealed
  }

  /// Nil if its length or its padding is wrong.
  package func decrypt(_ ciphertext: ArraySlice<UInt8>, key: UnsafeRawBufferPointer, iv: [UInt8]) throws -> [UInt8]? {
    try run(kCCDecrypt, on: Array(ciphertext), key: key, iv: iv)
  }

  private func run(_ operation: Int, on input: [UInt8], key: UnsafeRawBufferPointer, iv: [UInt8]) throws -> [UInt8]? {
    guard self != .chaCha20 else {
      throw PrimitiveError.failure(library: "CommonCrypto", operation: "run ChaCha20", reason: "it has none")
    }
    let room = input.count + Self.ivSize
    var (output, written) = ([UInt8](repeating: 0, count: room), 0)
    let status = CCCrypt(
      CCOperation(operation), CCAlgorithm(kCCAlgorithmAES), CCOptions(kCCOptionPKCS7Padding), key.baseAddress,
      key.count, iv, input, input.count, &output, room, &written)
    return status == kCCSuccess ? Array(output.prefix(written)) : nil
  }
}
