import COpenSSL

/// The ciphers that authenticate nothing. Their caller checks a MAC before it decrypts.
package enum PlainCipher {
  case aes128CBC, aes256CBC
  /// Its IV is a counter of 4 bytes, and then the nonce.
  case chaCha20

  package static let ivSize = 16

  package func encrypt(_ plaintext: ArraySlice<UInt8>, key: UnsafeRawBufferPointer, iv: [UInt8]) throws -> [UInt8] {
    guard let sealed = try run(plaintext, key: key, iv: iv, encrypting: true) else {
      throw OpenSSLStatus.failure("encrypt")
    }
    return sealed
  }

  /// Nil if its length or its padding is wrong.
  package func decrypt(_ ciphertext: ArraySlice<UInt8>, key: UnsafeRawBufferPointer, iv: [UInt8]) throws -> [UInt8]? {
    defer { ERR_clear_error() }
    return try run(ciphertext, key: key, iv: iv, encrypting: false)
  }

  private func run(_ input: ArraySlice<UInt8>, key: UnsafeRawBufferPointer, iv: [UInt8], encrypting: Bool) throws
    -> [UInt8]?
  {
    precondition(key.count == (self == .aes128CBC ? 16 : 32) && iv.count == Self.ivSize)
    guard input.count < Int32.max - 32 else { throw PrimitiveError.messageTooLong(bytes: input.count) }
    guard let context = EVP_CIPHER_CTX_new() else { throw OpenSSLStatus.failure("start a cipher") }
    defer { EVP_CIPHER_CTX_free(context) }
    try OpenSSLStatus.check(
      EVP_CipherInit_ex(context, algorithm, nil, key.baseAddress, iv, encrypting ? 1 : 0), "start a cipher")
    var output = [UInt8](repeating: 0, count: input.count + Self.ivSize)
    var (written, last): (Int32, Int32) = (0, 0)
    let status = input.withUnsafeBytes { EVP_CipherUpdate(context, &output, &written, $0.baseAddress, Int32($0.count)) }
    try OpenSSLStatus.check(status, "run the cipher")
    let isWhole =
      output[Int(written)...].withUnsafeMutableBytes { EVP_CipherFinal_ex(context, $0.baseAddress, &last) } == 1
    return isWhole ? Array(output.prefix(Int(written + last))) : nil
  }

  private var algorithm: OpaquePointer? {
    switch self {
    case .aes128CBC: EVP_aes_128_cbc()
    case .aes256CBC: EVP_aes_256_cbc()
    case .chaCha20: EVP_chacha20()
    }
  }
}
