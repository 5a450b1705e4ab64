import COpenSSL

/// HMAC-SHA256 under one key, with one context for every message.
package final class HMAC {
  private static let size = 32

  private let key: SecretBytes
  private let context: OpaquePointer

  package init(key: SecretBytes) throws {
    guard let algorithm = EVP_MAC_fetch(nil, "HMAC", nil) else { throw OpenSSLStatus.failure("load HMAC") }
    defer { EVP_MAC_free(algorithm) }
    guard let context = EVP_MAC_CTX_new(algorithm) else { throw OpenSSLStatus.failure("start an HMAC") }
    self.key = key
    self.context = context

    var digest = Array("SHA256".utf8CString)
    let status = "digest".withCString { name in
      digest.withUnsafeMutableBufferPointer { digest in
        let parameters = [OSSL_PARAM_construct_utf8_string(name, digest.baseAddress, 0), OSSL_PARAM_construct_end()]
        return EVP_MAC_CTX_set_params(context, parameters)
      }
    }
    try OpenSSLStatus.check(status, "start an HMAC")
  }

  deinit { EVP_MAC_CTX_free(context) }

  package func code(of message: ArraySlice<UInt8>) throws -> [UInt8] {
    func check(_ status: Int32) throws { try OpenSSLStatus.check(status, "compute an HMAC") }
    // The key is given each time: the first releases of OpenSSL 3.0 do not restart a context without it.
    try check(key.withBytes { EVP_MAC_init(context, $0.baseAddress, $0.count, nil) })
    try check(message.withUnsafeBytes { EVP_MAC_update(context, $0.baseAddress, $0.count) })
    return try [UInt8](unsafeUninitializedCapacity: Self.size) { code, length in
      try check(EVP_MAC_final(context, code.baseAddress, &length, Self.size))
    }
  }

  /// For a key that serves one message, or is not of the usual size.
  package static func code(of message: ArraySlice<UInt8>, key: UnsafeRawBufferPointer) throws -> [UInt8] {
    var code = [UInt8](repeating: 0, count: size)
    let result = message.withUnsafeBytes {
      EVP_Q_mac(nil, "HMAC", nil, "SHA256", nil, key.baseAddress, key.count, $0.baseAddress, $0.count, &code, size, nil)
    }
    guard result != nil else { throw OpenSSLStatus.failure("compute an HMAC") }
    return code
  }

  /// Compares two codes in constant time.
  package static func areEqual(_ one: [UInt8], _ other: [UInt8]) -> Bool {
    one.count == other.count && CRYPTO_memcmp(one, other, one.count) == 0
  }
}
