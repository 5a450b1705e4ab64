import COpenSSL

/// HKDF (RFC 5869).
package enum HKDF {
  nonisolated(unsafe) private static let algorithm = EVP_KDF_fetch(nil, "HKDF", nil)

  /// Unless it `extracts`, the secret is taken for the first step's result.
  package static func derive(
    from secret: UnsafeRawBufferPointer, salt: [UInt8], info: [UInt8], digest: String = "sha256", extracts: Bool = true,
    into output: UnsafeMutableRawBufferPointer
  ) throws {
    guard let context = EVP_KDF_CTX_new(algorithm) else { throw OpenSSLStatus.failure("derive a key") }
    defer { EVP_KDF_CTX_free(context) }
    func set(_ name: String, to bytes: UnsafeRawBufferPointer, isText: Bool = false) throws {
      guard let start = UnsafeMutableRawPointer(mutating: bytes.baseAddress), !bytes.isEmpty else { return }
      let status = name.withCString { name in
        let parameter =
          isText
          ? OSSL_PARAM_construct_utf8_string(name, start.assumingMemoryBound(to: CChar.self), bytes.count - 1)
          : OSSL_PARAM_construct_octet_string(name, start, bytes.count)
        return EVP_KDF_CTX_set_params(context, [parameter, OSSL_PARAM_construct_end()])
      }
      try OpenSSLStatus.check(status, "derive a key")
    }

    if !extracts { try "EXPAND_ONLY".utf8CString.withUnsafeBytes { try set("mode", to: $0, isText: true) } }
    try digest.utf8CString.withUnsafeBytes { try set("digest", to: $0, isText: true) }
    try set("key", to: secret)
    try salt.withUnsafeBytes { try set("salt", to: $0) }
    try info.withUnsafeBytes { try set("info", to: $0) }
    try OpenSSLStatus.check(EVP_KDF_derive(context, output.baseAddress, output.count, nil), "derive a key")
  }
}
