import Primitives

// A key as people keep it. It never becomes a `String`, whose storage cannot be wiped.
extension EncryptionKey {
  private static let textLimit = SecretFile.limit
  private static let base64Count = Base64URL.encodedCount(size)
  private static let padding = UInt8(ascii: "=")

  /// Reads 32 bytes of base64, base64url or hex. White space around them and a UTF-8 byte order mark are ignored.
  package convenience init(parsing text: some Collection<UInt8>) throws {
    guard text.count <= Self.textLimit else { throw CryptoError.malformedKey(.tooLong(limit: Self.textLimit)) }
    var copy = Array(text.lazy.map { $0 })
    defer { copy.wipe() }
    var bytes = try Self.decode(copy)
    defer { bytes.wipe() }
    try self.init { $0.copyBytes(from: bytes.prefix(Self.size)) }
  }

  /// `path` may be a pipe.
  package convenience init(contentsOfFile path: String) throws {
    try self.init(copying: SecretFile.withContents(of: path) { try EncryptionKey(parsing: $0) })
  }

  /// Lends the key as padded standard base64, and wipes that text afterwards.
  package func withBase64<R>(_ body: ([UInt8]) throws -> R) rethrows -> R {
    var text = [UInt8](repeating: Self.padding, count: Self.base64Count + 1)
    defer { text.wipe() }
    withBytes { key in text.withUnsafeMutableBytes { Base64URL.encode(key, into: $0) } }
    for index in text.indices {
      if text[index] == UInt8(ascii: "-") { text[index] = UInt8(ascii: "+") }
      if text[index] == UInt8(ascii: "_") { text[index] = UInt8(ascii: "/") }
    }
    return try body(text)
  }

  /// The result starts with the key's bytes.
  private static func decode(_ saved: [UInt8]) throws -> [UInt8] {
    if saved.starts(with: [0xFF, 0xFE]) || saved.starts(with: [0xFE, 0xFF]) { throw CryptoError.malformedKey(.utf16) }
    let text = saved[...].withoutByteOrderMark.trimmingASCIIWhiteSpace
    guard !text.isEmpty else { throw CryptoError.malformedKey(.empty) }
    guard !text.contains(where: \.isASCIIWhiteSpace) else { throw CryptoError.malformedKey(.innerWhiteSpace) }
    guard text.allSatisfy({ Hex.value(of: $0) != nil }), text.count != base64Count else {
      return try decodeBase64(text)
    }
    guard text.count == 2 * size, let bytes = Hex.decode(text) else {
      throw CryptoError.malformedKey(.hexDigits(text.count))
    }
    return bytes
  }

  private static func decodeBase64(_ padded: ArraySlice<UInt8>) throws -> [UInt8] {
    let text = padded.dropLast(padded.suffix(2).reversed().prefix { $0 == padding }.count).lazy.map {
      $0 == UInt8(ascii: "+") ? UInt8(ascii: "-") : $0 == UInt8(ascii: "/") ? UInt8(ascii: "_") : $0
    }
    guard text.allSatisfy(Base64URL.contains) else { throw CryptoError.malformedKey(.unknownEncoding) }
    guard text.count == base64Count else { throw CryptoError.malformedKey(.bytes(Base64URL.decodedCount(text.count))) }

    // Completing the last group puts its spare bits in a 33rd byte, so they are ignored as other decoders ignore them.
    var groups = [UInt8](repeating: UInt8(ascii: "A"), count: base64Count + 1)
    defer { groups.wipe() }
    groups.replaceSubrange(..<base64Count, with: text)
    guard let bytes = Base64URL.decode(groups) else { throw CryptoError.malformedKey(.unknownEncoding) }
    return bytes
  }
}
