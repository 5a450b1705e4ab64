import COpenSSL

/// HKDF (RFC 5869).
package enum HKDF {
  /// Unless it `extracts`, the secret is taken for the first step's result.
  package static func derive(
    from secret: UnsafeRawBufferPointer, salt: [UInt8], info: [UInt8], digest: String = "sha256", extracts: Bool = true,
    into output: UnsafeMutableRawBufferPointer
  ) throws {
    guard let context = EVP_PKEY_CTX_new_from_name(nil, "HKDF", nil) else {
      throw OpenSSLStatus.failure("derive a key")
    }
    defer { EVP_PKEY_CTX_free(context) }
    func check(_ status: Int32) throws { try OpenSSLStatus.check(status, "derive a key") }

    try check(EVP_PKEY_derive_init(context))
    if !extracts { try check(EVP_PKEY_CTX_set_hkdf_mode(context, EVP_KDF_HKDF_MODE_EXPAND_ONLY)) }
    try check(EVP_PKEY_CTX_set_hkdf_md(context, EVP_get_digestbyname(digest)))
    try check(EVP_PKEY_CTX_set1_hkdf_key(context, secret.baseAddress, Int32(clamping: secret.count)))
    if !salt.isEmpty { try check(EVP_PKEY_CTX_set1_hkdf_salt(context, salt, Int32(clamping: salt.count))) }
    if !info.isEmpty { try check(EVP_PKEY_CTX_add1_hkdf_info(context, info, Int32(clamping: info.count))) }
    var length = output.count
    try check(EVP_PKEY_derive(context, output.baseAddress, &length))
  }
}
