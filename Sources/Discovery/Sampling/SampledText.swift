import FieldCrypto
import LibraryFormats

/// One sampled value, and the formats that it may have. It never leaves discovery.
struct SampledText {
  /// Of a longer value, only the start is judged.
  private static let longest = 2000

  let bytes: [UInt8]
  /// The library that has sealed it, if one has.
  private(set) var sealedBy: KnownCiphertext?
  private let digits: [UInt8]
  /// The value with 9 for each digit and A for each ASCII letter; empty if it is too long to be an identifier.
  private let shape: String

  init?(_ value: Value) {
    self.init(value.bytes.prefix(Self.longest))
    sealedBy = KnownCiphertext.recognizing(value)
  }

  /// Nil if there is nothing but white space.
  init?(_ value: some BidirectionalCollection<UInt8>) {
    guard let start = value.firstIndex(where: { $0 > 32 }), let end = value.lastIndex(where: { $0 > 32 }) else {
      return nil
    }
    bytes = Array(value[start...end])
    let short = bytes.count > 64 ? [] : bytes
    digits = short.filter(\.isDigit).map { $0 - UInt8(ascii: "0") }
    shape = String(
      decoding: short.map { $0.isDigit ? UInt8(ascii: "9") : $0.isLetter ? UInt8(ascii: "A") : $0 }, as: UTF8.self)
  }

  /// The kind whose format the whole value has.
  var kind: DataKind? {
    if isEmail { return .email }
    if isCredential { return .token }
    if isDocument { return .document }
    if isAddress { return .address }
    if digits.isEmpty { return nil }
    if isCard { return .card }
    if isIBAN { return .bankAccount }
    if isNationalID { return .nationalID }
    if isPhone { return .phone }
    if isIPAddress { return .device }
    return isMoney ? .amount : nil
  }

  /// The kinds of the words inside a text, an array or a JSON document. Only formats that leave no doubt count.
  var embeddedKinds: [DataKind] {
    if holdsPrivateKey || links.contains(where: \.isSecretLink) { return [.token] }
    let lines = bytes.split(separator: UInt8(ascii: "\n"))
    if lines.count > 1, lines.contains(where: { SampledText($0)?.isAddress == true }) { return [.address] }
    let words = bytes.split { $0 <= 32 || #"",;:<>()[]{}'="#.utf8.contains($0) }
    return words.filter { $0.count >= 6 && $0.count < bytes.count }.compactMap { word in
      guard let text = SampledText(word.last == UInt8(ascii: ".") ? word.dropLast() : word) else { return nil }
      return text.kind.flatMap { [.email, .token, .bankAccount, .nationalID].contains($0) ? $0 : nil }
    }
  }

  /// The values in a document, a connection string, a list of settings or a spreadsheet, with their names.
  var labelledValues: [(label: String, value: SampledText)] { assignments + firstRowOfCSV }

  private var firstRowOfCSV: [(label: String, value: SampledText)] {
    let rows = bytes.split(separator: UInt8(ascii: "\n"), maxSplits: 2).prefix(2).map {
      $0.split(separator: UInt8(ascii: ","), omittingEmptySubsequences: false)
    }
    guard rows.count == 2, rows[0].count > 2, rows[0].count == rows[1].count else { return [] }
    return zip(rows[0], rows[1]).compactMap { label, cell in
      SampledText(cell).map { (String(decoding: label, as: UTF8.self), $0) }
    }
  }

  /// What follows each `name:` or `name=`.
  private var assignments: [(label: String, value: SampledText)] {
    func isPadding(_ byte: UInt8) -> Bool { #" "'\>["#.utf8.contains(byte) }
    return bytes.indices.filter { ":=".utf8.contains(bytes[$0]) }.compactMap { sign in
      let label = bytes[..<sign].reversed().drop(while: isPadding).prefix { $0.isWordByte(or: "_-") }.reversed()
      // YAML puts the items of a list on the next lines.
      let rest = bytes[(sign + 1)...].trimmingPrefix("\n- ".utf8).drop(while: isPadding).prefix {
        $0 >= 32 && !#""',;&\{}[]"#.utf8.contains($0)
      }
      guard !label.isEmpty, let value = SampledText(rest), !value.isFlag, value.text != "null" else { return nil }
      return (String(decoding: label, as: UTF8.self), value)
    }
  }

  var isFlag: Bool {
    shape.utf8.count <= 5 && ["0", "1", "t", "f", "y", "n", "true", "false", "yes", "no"].contains(text)
  }
  /// As is what a column holds in place of a count, a limit or a time.
  var isNumber: Bool { !digits.isEmpty && hasShape(madeOf: "9.-") }

  var mayBePhone: Bool { (7...15).contains(digits.count) && hasShape(madeOf: "9+()- ") }

  /// Of a date that has no time of day.
  var year: Int? {
    guard shape.hasPrefix("9999-99-99"), digits.dropFirst(8).allSatisfy({ $0 == 0 }) else { return nil }
    return Int(text.prefix(4))
  }

  var text: String { String(decoding: bytes, as: UTF8.self).lowercased() }

  func starts(withOneOf prefixes: [String]) -> Bool {
    prefixes.contains { $0.utf8.first == bytes.first && bytes.starts(with: $0.utf8) }
  }

  private func hasShape(madeOf alphabet: String) -> Bool { shape.utf8.allSatisfy(alphabet.utf8.contains) }

  private var isEmail: Bool {
    guard bytes.count <= 254, let at = bytes.firstIndex(of: UInt8(ascii: "@")), at > 0 else { return false }
    let labels = bytes[(at + 1)...].split(separator: UInt8(ascii: "."))
    // An image for a dense screen is named `logo@2x.png`.
    guard labels.count > 1, let top = labels.last, !["2x", "3x"].contains(String(decoding: labels[0], as: UTF8.self))
    else { return false }
    return top.count > 1 && top.allSatisfy(\.isLetter) && labels.joined().allSatisfy { $0.isWordByte(or: "-") }
      && bytes[..<at].allSatisfy { $0.isWordByte(or: "._%+-'") }
  }

  /// An issuer's first digit and length, and Luhn's check. Of 15 digits, any but American Express is an IMEI.
  private var isCard: Bool {
    guard (13...19).contains(digits.count), (2...6).contains(digits[0]), hasShape(madeOf: "9 -"),
      digits.count != 15 || digits.starts(with: [3, 4]) || digits.starts(with: [3, 7])
    else { return false }
    let terms = digits.reversed().enumerated().map { Int($0 % 2 == 0 ? $1 : $1 * 2 % 10 + $1 / 5) }
    return terms.reduce(0, +) % 10 == 0
  }

  private var isIBAN: Bool {
    guard shape.hasPrefix("AA99"), hasShape(madeOf: "A9 "), case let compact = bytes.filter({ $0 != 32 }),
      (15...34).contains(compact.count), compact[0] < UInt8(ascii: "a")
    else { return false }
    let remainder = (compact[4...] + compact[..<4]).reduce(0) { remainder, byte in
      byte.isDigit ? (remainder * 10 + Int(byte) - 48) % 97 : (remainder * 100 + Int(byte | 32) - 87) % 97
    }
    return remainder == 1
  }

  /// Those of the United States, Britain, Brazil and Italy, by their punctuation and letters.
  private var isNationalID: Bool {
    ["999-99-9999", "AA 99 99 99 A", "999.999.999-99", "AAAAAA99A99A999A"].contains(shape)
      || (shape == "AA999999A" && text.last.map("abcd".contains) == true)
  }

  /// Bare digits could be any number, so it takes a country code or a phone's punctuation.
  private var isPhone: Bool {
    guard (8...15).contains(digits.count), hasShape(madeOf: "9+()-. ") else { return false }
    if shape.hasPrefix("+") { return shape.count { $0 == "." } != 1 }
    return shape.hasPrefix("(9") || ["999-999-9999", "999.999.9999", "999 999 9999", "9-999-999-9999"].contains(shape)
      || (digits[0] == 0 && (10...11).contains(digits.count) && shape.contains(" ") && hasShape(madeOf: "9 "))
  }

  private var isIPAddress: Bool {
    let host = text.prefix { $0 != "/" }
    let parts = host.split(separator: ".")
    if parts.count == 4 { return parts.allSatisfy { UInt8($0) != nil } }
    let groups = host.split(separator: ":")
    return (groups.count == 8 || (groups.count > 2 && host.contains("::")))
      && groups.allSatisfy { UInt16($0, radix: 16) != nil }
  }

  private var isMoney: Bool {
    guard !shape.contains("A"), case let signs = text.filter({ !$0.isNumber && !"-,. ".contains($0) }) else {
      return false
    }
    return signs.count == 1 && signs.allSatisfy(\.isCurrencySymbol)
  }
}

extension UInt8 {
  var isDigit: Bool { self >= 48 && self <= 57 }
  var isLetter: Bool { self | 32 >= 97 && self | 32 <= 122 }
  var isCapital: Bool { self >= 65 && self <= 90 }

  func isWordByte(or others: String) -> Bool { isDigit || isLetter || self >= 128 || others.utf8.contains(self) }
}
