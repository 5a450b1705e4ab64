// The same two operations on arrays, for callers that are not on the path of every value.
extension AESGCM {
  package func seal(_ plaintext: ArraySlice<UInt8>, nonce: [UInt8], aad: [UInt8] = []) throws -> [UInt8] {
    var sealed: [UInt8] = []
    try sealed.append(count: plaintext.count + Self.tagSize) { sealed in
      try Self.withBytes(plaintext, nonce, aad) { try seal($0, nonce: $1, aad: $2, into: sealed) }
    }
    return sealed
  }

  /// Nil if `sealed` is not authentic.
  package func open(_ sealed: ArraySlice<UInt8>, nonce: [UInt8], aad: [UInt8] = []) throws -> [UInt8]? {
    var plaintext: [UInt8] = []
    let isAuthentic = try Self.withBytes(sealed, nonce, aad) { try open($0, nonce: $1, aad: $2, into: &plaintext) }
    return isAuthentic ? plaintext : nil
  }

  private static func withBytes<R>(
    _ input: ArraySlice<UInt8>, _ nonce: [UInt8], _ aad: [UInt8],
    _ body: (UnsafeRawBufferPointer, UnsafeRawBufferPointer, UnsafeRawBufferPointer) throws -> R
  ) rethrows -> R {
    try input.withUnsafeBytes { input in
      try nonce.withUnsafeBytes { nonce in try aad.withUnsafeBytes { try body(input, nonce, $0) } }
    }
  }
}
