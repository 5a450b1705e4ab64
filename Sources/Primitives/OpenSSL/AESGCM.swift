import COpenSSL

/// AES-256-GCM under one key. The key schedule is made once; each message sets only its nonce and direction.
package final class AESGCM {
  package static let nonceSize = 12
  package static let tagSize = 16

  /// Fetched once: by its name, OpenSSL would search its providers for each key.
  nonisolated(unsafe) private static let cipher = EVP_CIPHER_fetch(nil, "AES-256-GCM", nil)

  private let context: OpaquePointer

  package init(key: SecretBytes) throws {
    guard let context = EVP_CIPHER_CTX_new() else { throw OpenSSLStatus.failure("start a cipher") }
    self.context = context

    let status = key.withBytes { EVP_CipherInit_ex(context, Self.cipher, nil, $0.baseAddress, nil, 1) }
    try OpenSSLStatus.check(status, "start a cipher")
  }

  deinit { EVP_CIPHER_CTX_free(context) }

  /// Takes another key, for a fraction of what a new cipher costs.
  package func use(_ key: SecretBytes) throws {
    let status = key.withBytes { EVP_CipherInit_ex(context, nil, nil, $0.baseAddress, nil, 1) }
    try OpenSSLStatus.check(status, "start a cipher")
  }

  /// Fills `sealed`, which is a tag longer than `plaintext`, with the ciphertext and then the tag.
  package func seal(
    _ plaintext: UnsafeRawBufferPointer, nonce: UnsafeRawBufferPointer, aad: UnsafeRawBufferPointer,
    into sealed: UnsafeMutableRawBufferPointer
  ) throws {
    precondition(sealed.count == plaintext.count + Self.tagSize)
    try transform(plaintext, encrypting: true, nonce: nonce, aad: aad, into: sealed.baseAddress)
    let tag = sealed.baseAddress?.advanced(by: plaintext.count)
    var length: Int32 = 0
    try OpenSSLStatus.check(EVP_CipherFinal_ex(context, tag, &length), "encrypt")
    try OpenSSLStatus.check(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, Int32(Self.tagSize), tag), "encrypt")
  }

  /// Appends the plaintext of `sealed` (ciphertext, then tag) if it is authentic. Otherwise it appends nothing.
  package func open(
    _ sealed: UnsafeRawBufferPointer, nonce: UnsafeRawBufferPointer, aad: UnsafeRawBufferPointer,
    into plaintext: inout [UInt8]
  ) throws -> Bool {
    let count = sealed.count - Self.tagSize
    guard count >= 0 else { return false }
    let ciphertext = UnsafeRawBufferPointer(rebasing: sealed[..<count])
    let tag = UnsafeMutableRawPointer(mutating: sealed.baseAddress?.advanced(by: count))

    var isAuthentic = false
    defer { if !isAuthentic { plaintext.removeLast(count) } }
    try plaintext.append(count: count) { output in
      defer { if !isAuthentic { OPENSSL_cleanse(output.baseAddress, count) } }
      try transform(ciphertext, encrypting: false, nonce: nonce, aad: aad, into: output.baseAddress)
      try OpenSSLStatus.check(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, Int32(Self.tagSize), tag), "decrypt")
      var length: Int32 = 0
      isAuthentic = EVP_CipherFinal_ex(context, output.baseAddress, &length) == 1
    }
    return isAuthentic
  }

  private func transform(
    _ input: UnsafeRawBufferPointer, encrypting: Bool, nonce: UnsafeRawBufferPointer, aad: UnsafeRawBufferPointer,
    into output: UnsafeMutableRawPointer?
  ) throws {
    precondition(nonce.count == Self.nonceSize)
    let status = EVP_CipherInit_ex(context, nil, nil, nil, nonce.baseAddress, encrypting ? 1 : 0)
    try OpenSSLStatus.check(status, "set a nonce")
    // With no output, OpenSSL takes the input as associated data.
    try update(aad, into: nil)
    try update(input, into: output)
  }

  private func update(_ input: UnsafeRawBufferPointer, into output: UnsafeMutableRawPointer?) throws {
    guard !input.isEmpty else { return }
    guard let count = Int32(exactly: input.count) else { throw PrimitiveError.messageTooLong(bytes: input.count) }
    var length: Int32 = 0
    try OpenSSLStatus.check(EVP_CipherUpdate(context, output, &length, input.baseAddress, count), "run the cipher")
  }
}
