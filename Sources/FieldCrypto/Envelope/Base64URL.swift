import Primitives

/// Unpadded base64url between buffers that the caller owns. Foundation's coder would allocate for every member of
/// every envelope, and leave copies of keys that cannot be wiped.
package enum Base64URL {
  private static let alphabet: StaticString = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"

  /// Each character's six bits; 0xFF for a byte outside the alphabet. Never written after it is built.
  nonisolated(unsafe) private static let sextets: UnsafePointer<UInt8> = {
    let table = UnsafeMutablePointer<UInt8>.allocate(capacity: 256)
    table.initialize(repeating: 0xFF, count: 256)
    for value in 0..<64 { table[Int(alphabet.utf8Start[value])] = UInt8(value) }
    return UnsafePointer(table)
  }()

  static func encodedCount(_ count: Int) -> Int { (count * 4 + 2) / 3 }

  static func decodedCount(_ count: Int) -> Int { count * 3 / 4 }

  static func contains(_ character: UInt8) -> Bool { sextets[Int(character)] < 64 }

  /// Writes `encodedCount(bytes.count)` characters at the start of `text`.
  package static func encode(_ bytes: UnsafeRawBufferPointer, into text: UnsafeMutableRawBufferPointer) {
    precondition(text.count >= encodedCount(bytes.count))
    let digits = alphabet.utf8Start
    var read = 0
    var written = 0
    while read &+ 3 <= bytes.count {
      let group = Int(bytes[read]) << 16 | Int(bytes[read &+ 1]) << 8 | Int(bytes[read &+ 2])
      text[written] = digits[group >> 18]
      text[written &+ 1] = digits[group >> 12 & 63]
      text[written &+ 2] = digits[group >> 6 & 63]
      text[written &+ 3] = digits[group & 63]
      read &+= 3
      written &+= 4
    }
    let left = bytes.count - read
    guard left > 0 else { return }
    let group = Int(bytes[read]) << 16 | (left == 2 ? Int(bytes[read + 1]) << 8 : 0)
    text[written] = digits[group >> 18]
    text[written + 1] = digits[group >> 12 & 63]
    if left == 2 { text[written + 2] = digits[group >> 6 & 63] }
  }

  /// Writes `decodedCount(text.count)` bytes at the start of `bytes`; false if `text` is not base64url.
  /// Spare bits must be zero, so that no altered character goes unnoticed.
  static func decode(_ text: UnsafeRawBufferPointer, into bytes: UnsafeMutableRawBufferPointer) -> Bool {
    precondition(bytes.count >= decodedCount(text.count))
    let table = sextets
    var read = 0
    var written = 0
    var seen = 0
    func sextet(_ offset: Int) -> Int {
      let value = Int(table[Int(text[read &+ offset])])
      seen |= value
      return value
    }
    while read &+ 4 <= text.count {
      let group = sextet(0) << 18 | sextet(1) << 12 | sextet(2) << 6 | sextet(3)
      bytes[written] = UInt8(truncatingIfNeeded: group >> 16)
      bytes[written &+ 1] = UInt8(truncatingIfNeeded: group >> 8)
      bytes[written &+ 2] = UInt8(truncatingIfNeeded: group)
      read &+= 4
      written &+= 3
    }
    switch text.count - read {
    case 0:
      return seen < 64
    case 2:
      let group = sextet(0) << 6 | sextet(1)
      bytes[written] = UInt8(truncatingIfNeeded: group >> 4)
      return seen < 64 && group & 0x0F == 0
    case 3:
      let group = sextet(0) << 12 | sextet(1) << 6 | sextet(2)
      bytes[written] = UInt8(truncatingIfNeeded: group >> 10)
      bytes[written + 1] = UInt8(truncatingIfNeeded: group >> 2)
      return seen < 64 && group & 0x03 == 0
    default:
      return false
    }
  }

  package static func encode(_ bytes: [UInt8]) -> [UInt8] {
    var text: [UInt8] = []
    text.append(count: encodedCount(bytes.count)) { text in bytes.withUnsafeBytes { encode($0, into: text) } }
    return text
  }

  /// Takes `text` with or without padding.
  package static func decode(_ text: [UInt8]) -> [UInt8]? {
    let padding = text.suffix(2).reversed().prefix { $0 == UInt8(ascii: "=") }.count
    var bytes = [UInt8](repeating: 0, count: decodedCount(text.count - padding))
    let isValid = text.dropLast(padding).withUnsafeBytes { text in
      bytes.withUnsafeMutableBytes { decode(text, into: $0) }
    }
    return isValid ? bytes : nil
  }
}
