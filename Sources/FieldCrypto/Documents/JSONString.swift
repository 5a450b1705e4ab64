/// The escapes of JSON strings.
package enum JSONString {
  private static let quote = UInt8(ascii: "\"")
  private static let backslash = UInt8(ascii: "\\")
  /// Each letter that may follow a backslash stands for the character at the same index.
  private static let letters = Array(#""\/bfnrt"#.utf8)
  private static let characters = Array("\"\\/\u{8}\u{C}\n\r\t".utf8)

  /// The canonical spelling, with its quotes: only what must be escaped is, in the shortest way. Postgres prints
  /// `jsonb` so.
  package static func quoted(_ string: ArraySlice<UInt8>) -> [UInt8] {
    var text = [quote]
    text.reserveCapacity(string.count + string.count / 4 + 2)
    for byte in string {
      if byte >= 0x20, byte != quote, byte != backslash {
        text.append(byte)
      } else if let index = characters.firstIndex(of: byte) {
        text.append(backslash)
        text.append(letters[index])
      } else {
        text += #"\u00"#.utf8
        Hex.append(CollectionOfOne(byte), to: &text)
      }
    }
    text.append(quote)
    return text
  }

  /// `spelling` has no quotes around it. A lone surrogate, which UTF-8 cannot hold, becomes U+FFFD.
  package static func unescape(_ spelling: ArraySlice<UInt8>) -> [UInt8] {
    var string: [UInt8] = []
    string.reserveCapacity(spelling.count)
    var rest = spelling
    while let index = rest.firstIndex(of: backslash), let first = escape(startingWith: rest[(index + 1)...]) {
      string += rest[..<index]
      rest = rest[(index + 1 + first.length)...]
      var value = UInt32(first.unit)
      if UTF16.isLeadSurrogate(first.unit), rest.first == backslash,
        let second = escape(startingWith: rest.dropFirst()), UTF16.isTrailSurrogate(second.unit)
      {
        value = 0x10000 + ((value & 0x3FF) << 10 | UInt32(second.unit & 0x3FF))
        rest = rest.dropFirst(1 + second.length)
      }
      UTF8.encode(Unicode.Scalar(value) ?? "\u{FFFD}") { string.append($0) }
    }
    string += rest
    return string
  }

  /// Reads what follows a backslash: the UTF-16 unit that it stands for, and how many bytes spell it.
  static func escape(startingWith text: ArraySlice<UInt8>) -> (unit: UInt16, length: Int)? {
    guard let letter = text.first else { return nil }
    if let index = letters.firstIndex(of: letter) { return (UInt16(characters[index]), 1) }
    guard letter == UInt8(ascii: "u"), text.count >= 5 else { return nil }
    var unit: UInt16 = 0
    for digit in text.dropFirst().prefix(4) {
      guard let value = Hex.value(of: digit) else { return nil }
      unit = unit << 4 | UInt16(value)
    }
    return (unit, 5)
  }

  package static func isUTF8(_ bytes: ArraySlice<UInt8>) -> Bool {
    String(validating: bytes, as: UTF8.self) != nil
  }
}
