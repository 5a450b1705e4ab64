import COpenSSL

/// A key pair for ECDH. A new one is on P-256.
package final class KeyPair {
  private typealias Encoder = (OpaquePointer?, UnsafeMutablePointer<UnsafeMutablePointer<UInt8>?>?) -> Int32
  private typealias Decoder = (
    UnsafeMutablePointer<OpaquePointer?>?, UnsafeMutablePointer<UnsafePointer<UInt8>?>?, Int
  ) -> OpaquePointer?

  private let key: OpaquePointer

  package init() throws {
    guard let context = EVP_PKEY_CTX_new_from_name(nil, "EC", nil) else { throw OpenSSLStatus.failure("load ECDH") }
    defer { EVP_PKEY_CTX_free(context) }
    var made: OpaquePointer?
    guard EVP_PKEY_keygen_init(context) == 1, EVP_PKEY_CTX_set_group_name(context, "P-256") == 1,
      EVP_PKEY_generate(context, &made) == 1, let made
    else { throw OpenSSLStatus.failure("make a key pair") }
    key = made
  }

  /// From a DER ECPrivateKey.
  package init(privateKey: [UInt8]) throws {
    key = try Self.decode(privateKey, with: d2i_AutoPrivateKey)
    let context = EVP_PKEY_CTX_new_from_pkey(nil, key, nil)
    defer { EVP_PKEY_CTX_free(context) }
    guard EVP_PKEY_private_check(context) == 1 else { throw Self.damage() }
  }

  deinit { EVP_PKEY_free(key) }

  /// A DER SubjectPublicKeyInfo.
  package func publicKey() throws -> [UInt8] { try encode(with: i2d_PUBKEY) }

  /// A DER ECPrivateKey, which the caller wipes.
  package func privateKey() throws -> [UInt8] { try encode(with: i2d_PrivateKey) }

  /// Writes the secret that this pair shares with the holder of `publicKey`. OpenSSL checks its curve and its point.
  package func agree(with publicKey: [UInt8], into secret: UnsafeMutableRawBufferPointer) throws {
    let peer = try Self.decode(publicKey, with: d2i_PUBKEY)
    defer { EVP_PKEY_free(peer) }
    guard let context = EVP_PKEY_CTX_new_from_pkey(nil, key, nil) else { throw OpenSSLStatus.failure("load ECDH") }
    defer { EVP_PKEY_CTX_free(context) }
    try OpenSSLStatus.check(EVP_PKEY_derive_init(context), "agree on a key")
    guard EVP_PKEY_derive_set_peer(context, peer) == 1 else { throw Self.damage() }
    var length = secret.count
    try OpenSSLStatus.check(EVP_PKEY_derive(context, secret.baseAddress, &length), "agree on a key")
  }

  private func encode(with encoder: Encoder) throws -> [UInt8] {
    var start: UnsafeMutablePointer<UInt8>?
    let count = Int(encoder(key, &start))
    guard count > 0 else { throw OpenSSLStatus.failure("encode a key") }
    defer { CRYPTO_clear_free(start, count, nil, 0) }
    return Array(UnsafeBufferPointer(start: start, count: count))
  }

  private static func decode(_ bytes: [UInt8], with decoder: Decoder) throws -> OpaquePointer {
    try bytes.withUnsafeBufferPointer {
      var cursor = $0.baseAddress
      guard !$0.isEmpty, let key = decoder(nil, &cursor, $0.count) else { throw damage() }
      return key
    }
  }

  private static func damage() -> PrimitiveError {
    ERR_clear_error()
    return .invalidKeyEncoding
  }
}
