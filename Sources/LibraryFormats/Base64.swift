import FieldCrypto

/// The standard alphabet, with padding.
enum Base64 {
  static func text(of bytes: some Sequence<UInt8>) -> String { Data(bytes).base64EncodedString() }

  /// Nil unless all of it is base64.
  static func bytes(of text: ArraySlice<UInt8>) -> [UInt8]? { Data(base64Encoded: Data(text)).map(Array.init) }

  /// Whether it has no other character, though it may be cut off.
  static func isAlphabet(of text: ArraySlice<UInt8>) -> Bool {
    text.allSatisfy { (97...122).contains($0 | 32) || (48...57).contains($0) || "+/=".utf8.contains($0) }
  }
}

extension Base64URL {
  static func encodePadded(_ bytes: [UInt8]) -> [UInt8] {
    let text = encode(bytes)
    return text + repeatElement(UInt8(ascii: "="), count: -text.count & 3)
  }

  static func decodePadded(_ text: ArraySlice<UInt8>) -> [UInt8]? {
    decode(Array(text.dropLast(text.suffix(2).reversed().prefix { $0 == UInt8(ascii: "=") }.count)))
  }
}
