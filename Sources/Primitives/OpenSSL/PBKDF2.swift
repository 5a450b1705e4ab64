import COpenSSL

/// PBKDF2 with HMAC (RFC 8018).
package enum PBKDF2 {
  package static func derive(
    from password: [UInt8], salt: [UInt8], rounds: Int, digest: String, into output: UnsafeMutableRawBufferPointer
  ) throws {
    let status = password.withUnsafeBytes { password in
      PKCS5_PBKDF2_HMAC(
        password.baseAddress, Int32(clamping: password.count), salt, Int32(clamping: salt.count),
        Int32(clamping: rounds),
        EVP_get_digestbyname(digest), Int32(output.count), output.baseAddress)
    }
    try OpenSSLStatus.check(status, "derive a key")
  }
}
