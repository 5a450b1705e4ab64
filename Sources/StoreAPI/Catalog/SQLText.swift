/// The lexical rules that every SQL dialect shares: quoting, and telling names from strings and comments.
package enum SQLText {
  package struct Token: Sendable {
    package enum Kind: Sendable {
      case word, quotedName, string, symbol
    }

    package var kind: Kind
    /// Without its quotes.
    package var text: String
    /// In the UTF-8 of the source.
    package var range: Range<Int>

    package var isName: Bool { kind == .word || kind == .quotedName }

    /// Whether it is this lowercase keyword or this symbol.
    package func matches(_ keyword: String) -> Bool {
      (kind == .word || kind == .symbol) && text.utf8.count == keyword.utf8.count && folded(text) == keyword
    }
  }

  package static func quote(_ name: String) -> String { enclose(name, in: "\"") }

  package static func literal(_ text: String) -> String { enclose(text, in: "'") }

  /// A person's condition as one operand. The line break ends any comment in it.
  package static func enclose(_ condition: String) -> String { "(\(condition)\n)" }

  /// In ASCII lowercase, which is all the case that SQL knows of in names.
  package static func folded(_ name: String) -> String {
    String(decoding: name.utf8.map { (65...90).contains($0) ? $0 + 32 : $0 }, as: UTF8.self)
  }

  /// `bracketsQuote` also reads `[name]` and a name in backticks. Without it, a string may be in dollar quotes, or have
  /// backslash escapes after an `E`.
  package static func tokens(of sql: String, bracketsQuote: Bool = false) -> [Token] {
    let bytes = Array(sql.utf8)
    var tokens: [Token] = []
    var position = 0
    func skip(past end: String) {
      position = bytes[(position + 2)...].firstRange(of: Array(end.utf8))?.upperBound ?? bytes.count
    }
    while position < bytes.count {
      let start = position
      let byte = bytes[position]
      if byte <= UInt8(ascii: " ") {
        position += 1
      } else if bytes[position...].starts(with: "--".utf8) {
        skip(past: "\n")
      } else if bytes[position...].starts(with: "/*".utf8) {
        skip(past: "*/")
      } else if !bracketsQuote, let text = dollarQuoted(bytes, at: &position) {
        tokens.append(Token(kind: .string, text: text, range: start..<position))
      } else if let closer = closer(of: byte, bracketsQuote: bracketsQuote) {
        let hasEscapes = !bracketsQuote && tokens.last.map { $0.range.upperBound == start && $0.matches("e") } == true
        let text = String(
          decoding: unquote(bytes, at: &position, closer: closer, hasEscapes: hasEscapes), as: UTF8.self)
        tokens.append(
          Token(kind: byte == UInt8(ascii: "'") ? .string : .quotedName, text: text, range: start..<position))
      } else {
        position = isWordByte(byte) ? bytes[position...].firstIndex { !isWordByte($0) } ?? bytes.count : position + 1
        let text = String(decoding: bytes[start..<position], as: UTF8.self)
        tokens.append(Token(kind: isWordByte(byte) ? .word : .symbol, text: text, range: start..<position))
      }
    }
    return tokens
  }

  /// Those of `columns` that an expression names, other than as a function or a type.
  /// With `valuesOnly`, a bare test for NULL does not count, since encryption keeps its result.
  package static func columns(
    _ columns: [String], readBy tokens: some Collection<Token>, foldsCase: Bool, valuesOnly: Bool = false
  ) -> [String] {
    let tokens = Array(tokens)
    func spells(_ keywords: [String], at start: Int) -> Bool {
      start >= 0 && start + keywords.count <= tokens.count
        && zip(tokens[start...], keywords).allSatisfy { $0.matches($1) }
    }
    let names = tokens.indices.filter { index in
      let testsNull = [["is", "null"], ["is", "not", "null"], ["notnull"], ["isnull"]].contains {
        spells($0, at: index + 1)
      }
      return tokens[index].isName && !spells(["("], at: index + 1) && !spells([":", ":"], at: index - 2)
        && !(valuesOnly && testsNull)
    }
    let read = Set(names.map { foldsCase ? folded(tokens[$0].text) : tokens[$0].text })
    return columns.filter { read.contains(foldsCase ? folded($0) : $0) }
  }

  /// Whether the name at `place` is only asked if it is the empty string, as in `(token)::text <> ''` or `length(token) > 0`.
  package static func testsForEmpty(_ tokens: [Token], at place: Int) -> Bool {
    let isNoise = { (token: Token) in ["(", ")", ":", "text"].contains(where: token.matches) }
    let caller = tokens[..<place].last { !isNoise($0) }
    let rest = tokens[(place + 1)...].filter { !isNoise($0) }
    let sign = rest.prefix { ["<", ">", "!", "="].contains(where: $0.matches) }
    guard ["<>", "!=", ">", "="].contains(sign.map(\.text).joined()), let operand = rest.dropFirst(sign.count).first
    else { return false }
    let follower = rest.dropFirst(sign.count + 1).first
    guard follower == nil || follower?.kind == .word else { return false }
    if ["length", "char_length"].contains(where: { caller?.matches($0) == true }) { return operand.matches("0") }
    let standsAlone = caller == nil || ["and", "or", "not"].contains { caller?.matches($0) == true }
    return standsAlone && operand.kind == .string && operand.text.isEmpty
  }

  private static func enclose(_ text: String, in quote: Unicode.Scalar) -> String {
    var result = String.UnicodeScalarView([quote])
    for scalar in text.unicodeScalars { result.append(contentsOf: scalar == quote ? [quote, quote] : [scalar]) }
    result.append(quote)
    return String(result)
  }

  private static func isWordByte(_ byte: UInt8) -> Bool {
    (97...122).contains(byte | 32) || (48...57).contains(byte) || byte >= 128 || "_$".utf8.contains(byte)
  }

  private static func closer(of byte: UInt8, bracketsQuote: Bool) -> UInt8? {
    switch Unicode.Scalar(byte) {
    case "'", "\"": byte
    case "`" where bracketsQuote: byte
    case "[" where bracketsQuote: UInt8(ascii: "]")
    default: nil
    }
  }

  private static func dollarQuoted(_ bytes: [UInt8], at position: inout Int) -> String? {
    let dollar = UInt8(ascii: "$")
    guard bytes[position] == dollar else { return nil }
    let label = bytes[(position + 1)...].prefix { isWordByte($0) && $0 != dollar }
    guard bytes[label.endIndex...].first == dollar,
      let closing = bytes[(label.endIndex + 1)...].firstRange(of: bytes[position...label.endIndex])
    else { return nil }
    position = closing.upperBound
    return String(decoding: bytes[(label.endIndex + 1)..<closing.lowerBound], as: UTF8.self)
  }

  private static func unquote(_ bytes: [UInt8], at position: inout Int, closer: UInt8, hasEscapes: Bool) -> [UInt8] {
    var text: [UInt8] = []
    position += 1
    while position < bytes.count {
      let byte = bytes[position]
      position += 1
      if hasEscapes, byte == UInt8(ascii: "\\"), position < bytes.count {
        text.append(bytes[position])
        position += 1
        continue
      }
      if byte == closer {
        guard closer != UInt8(ascii: "]"), position < bytes.count, bytes[position] == closer else { break }
        position += 1
      }
      text.append(byte)
    }
    return text
  }
}

extension SQLText.Token {
  /// 1 for an opening parenthesis, and -1 for a closing one.
  package var nesting: Int {
    if matches("(") { return 1 }
    return matches(")") ? -1 : 0
  }
}
