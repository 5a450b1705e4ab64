import FieldCrypto

extension ValueShape {
  /// Appends the value that a column's text stands for. Whatever is not exactly how Postgres prints the type is text:
  /// a widened column also holds envelopes, and anything else that the application has put there.
  func decode(_ text: UnsafeRawBufferPointer, into bytes: inout [UInt8]) -> ValueType {
    switch self {
    case .blob:
      guard text.starts(with: #"\x"#.utf8), let raw = Hex.decode(ArraySlice(text.dropFirst(2))) else { break }
      bytes += raw
      return .blob
    case .textArray, .numberArray, .booleanArray:
      guard let json = ArrayLiteral.json(from: Array(text), as: self) else { break }
      bytes += json
      return .json
    case .money0, .money2, .money3:
      guard let number = money?.number(from: text) else { break }
      bytes += number.utf8
      return .text
    default:
      break
    }
    bytes.append(contentsOf: text)
    switch self {
    case .json: return .json
    case .int where Self.isInteger(text): return .int
    case .real where text.count <= 32 && Double(String(decoding: text, as: UTF8.self)) != nil: return .real
    default: return .text
    }
  }

  /// Appends the text that Postgres reads back as `value`. An array that has been in SQLite is a JSON list in text.
  func encode(_ value: Value, into text: inout [UInt8]) {
    if value.type == .blob {
      text += #"\x"#.utf8
      Hex.append(value.bytes, to: &text)
    } else if let amount = money?.text(from: value.bytes) {
      text += amount.utf8
    } else if value.type == .json || value.bytes.first == UInt8(ascii: "["),
      let literal = ArrayLiteral.literal(fromJSON: value.bytes, as: self)
    {
      text += literal
    } else {
      text += value.bytes
    }
  }

  private static func isInteger(_ text: UnsafeRawBufferPointer) -> Bool {
    let digits = text.dropFirst(text.first == UInt8(ascii: "-") ? 1 : 0)
    return (1...19).contains(digits.count) && digits.allSatisfy { $0 &- UInt8(ascii: "0") < 10 }
  }
}
