import COpenSSL

/// SHA-256 of bytes that arrive in pieces.
package final class Digest {
  private let context: OpaquePointer

  package init() throws {
    guard let context = EVP_MD_CTX_new() else { throw OpenSSLStatus.failure("start a digest") }
    self.context = context
    try restart()
  }

  deinit { EVP_MD_CTX_free(context) }

  package static func hash(_ bytes: ArraySlice<UInt8>) throws -> [UInt8] {
    let digest = try Digest()
    try digest.update(bytes)
    return try digest.finish()
  }

  /// Only to name a key as another library does.
  package static func sha1(of bytes: UnsafeRawBufferPointer) throws -> [UInt8] {
    var digest = [UInt8](repeating: 0, count: 20)
    try OpenSSLStatus.check(EVP_Digest(bytes.baseAddress, bytes.count, &digest, nil, EVP_sha1(), nil), "hash")
    return digest
  }

  package func update(_ bytes: ArraySlice<UInt8>) throws {
    try OpenSSLStatus.check(bytes.withUnsafeBytes { EVP_DigestUpdate(context, $0.baseAddress, $0.count) }, "hash")
  }

  /// Returns the 32 bytes of the digest, and starts a new one.
  package func finish() throws -> [UInt8] {
    var digest = [UInt8](repeating: 0, count: 32)
    try OpenSSLStatus.check(EVP_DigestFinal_ex(context, &digest, nil), "finish a digest")
    try restart()
    return digest
  }

  private func restart() throws {
    try OpenSSLStatus.check(EVP_DigestInit_ex(context, EVP_sha256(), nil), "start a digest")
  }
}
