import COpenSSL

/// OpenSSL's cryptographic generator.
package enum RandomBytes {
  package static func draw(_ count: Int) throws -> [UInt8] {
    var bytes = [UInt8](repeating: 0, count: count)
    try bytes.withUnsafeMutableBytes(fill)
    return bytes
  }

  package static func fill(_ bytes: UnsafeMutableRawBufferPointer) throws {
    try OpenSSLStatus.check(RAND_bytes_ex(nil, bytes.baseAddress, bytes.count, 0), "draw random bytes")
  }
}
