/// How unlikely a value is to turn up in another column by chance.
enum Distinctiveness: UInt8, CaseIterable {
  /// One word, such as a surname. Only a column that is made of them is a copy.
  case word
  /// Several words, such as a full name.
  case phrase
  /// Nine digits or more, or a mix of letters and digits: a phone number, a street address.
  case code
  /// An email address, a token or a card's number, which nobody else has.
  case unmistakable

  static let shortest = 6

  /// Nil for what any column may hold: something short, a date or an amount.
  init?(of text: ArraySlice<UInt8>) {
    guard text.count >= Self.shortest else { return nil }
    var letters = 0
    var digits = 0
    var spaces = 0
    var hasAt = false
    for byte in text {
      if byte.isDigit { digits += 1 } else if byte.isInWord { letters += 1 }
      if byte == UInt8(ascii: " ") { spaces += 1 }
      if byte == UInt8(ascii: "@") { hasAt = true }
    }
    if letters <= 4 && digits > letters && Self.isDateOrAmount(text) { return nil }

    if spaces == 0 && ((hasAt && letters > 3) || (text.count >= 16 && letters >= 4 && digits >= 4)) {
      self = .unmistakable
    } else if letters == 0 {
      guard digits >= 9 else { return nil }
      // Other long numbers, such as the greatest integer or a time in microseconds, can meet by chance.
      let isCard = digits >= 15 && text.first.map("23456".utf8.contains) == true
      self = isCard ? .unmistakable : .code
    } else if digits > 0 {
      self = text.count >= 8 ? .code : .word
    } else {
      self = letters + 1 < text.count || (letters < text.count && text.count >= 9) || text.count >= 20 ? .phrase : .word
    }
  }

  /// Whether `found` of a field's values in a column make it a copy, where a whole copy would have had `possible`.
  func provesCopy(found: Int, of possible: Double) -> Bool {
    switch self {
    case .unmistakable: found >= 1
    case .code: found >= 3 && Double(found) >= 0.01 * possible
    case .phrase: found >= 3 && Double(found) >= 0.1 * possible
    case .word: found >= 10 && Double(found) >= 0.8 * possible
    }
  }

  private static func isDateOrAmount(_ text: ArraySlice<UInt8>) -> Bool {
    let runs = text.split { !$0.isDigit }.map(\.count)
    let marks = text.filter { !$0.isDigit }
    if marks == [UInt8(ascii: ".")] { return true }
    guard runs.count >= 3, marks[0] == marks[1], runs[1] <= 2 else { return false }
    return (runs[0] == 4 && runs[2] <= 2) || (runs[0] <= 2 && runs[2] == 4)
  }
}

extension UInt8 {
  fileprivate var isDigit: Bool { self &- UInt8(ascii: "0") < 10 }

  /// A letter or a digit. Every byte outside ASCII counts as part of a letter.
  var isInWord: Bool { isDigit || (self | 0x20) &- UInt8(ascii: "a") < 26 || self >= 0x80 }
}
