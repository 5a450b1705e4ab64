import StoreAPI

/// One of an application's statements. Its literals may be anybody's data, so they are never shown.
struct ApplicationQuery {
  private static let verbs = ["select", "insert", "update", "delete", "merge", "with", "replace"]
  private static let longestShown = 400

  let tokens: [SQLText.Token]
  /// Where it was found, as in "line 3 of queries.sql".
  let origin: String

  /// A text with no semicolon has a statement in each line that starts with a verb.
  static func all(in text: String, bracketsQuote: Bool, origin: (_ line: Int) -> String) -> [ApplicationQuery] {
    let tokens = SQLText.tokens(of: text, bracketsQuote: bracketsQuote)
    let hasSemicolons = tokens.contains { $0.matches(";") }
    let bytes = Array(text.utf8)
    var statements: [(line: Int, tokens: [SQLText.Token])] = []
    var line = 1
    var position = 0
    var isOpen = false
    for token in tokens {
      line += bytes[position..<token.range.lowerBound].count { $0 == UInt8(ascii: "\n") }
      position = token.range.lowerBound
      let startsLine = position == 0 || bytes[position - 1] == UInt8(ascii: "\n")
      if verbs.contains(where: token.matches), !isOpen || (startsLine && !hasSemicolons) {
        statements.append((line, []))
        isOpen = true
      }
      if token.matches(";") { isOpen = false }
      if isOpen { statements[statements.count - 1].tokens.append(token) }
    }
    return statements.map { ApplicationQuery(tokens: $0.tokens, origin: origin($0.line)) }
  }

  /// Whether a string seems to end where its writer did not mean it to, so that what follows may be the inside of one.
  var hasBrokenQuoting: Bool {
    zip(tokens, tokens.dropFirst()).contains { string, next in
      string.kind == .string
        && (string.text.hasSuffix("\\") && string.text.count > 1
          || (next.isName && next.range.lowerBound == string.range.upperBound))
    }
  }

  func mentions(_ name: String) -> Bool {
    tokens.contains { $0.isName && SQLText.folded($0.text) == SQLText.folded(name) }
  }

  /// With `?` for each literal, and without a long list of outputs. A name in quotes may have been meant as a string, so only
  /// those that `isKnown` are shown.
  func masked(isKnown: (String) -> Bool) -> String {
    var text = ""
    let from = tokens.firstIndex { $0.matches("from") } ?? 0
    let skipped = tokens[0].matches("select") && from > 40 ? 1..<from : 0..<0
    for (index, token) in tokens.enumerated() where text.count < Self.longestShown {
      if skipped.contains(index) {
        if index == skipped.lowerBound { text += " …" }
        continue
      }
      if index > 0 && tokens[index - 1].range.upperBound < token.range.lowerBound { text += " " }
      switch token.kind {
      case .string: text += "?"
      case .word: text += token.text.first?.isNumber == true ? "?" : token.text
      case .quotedName:
        let isQualified = tokens[max(index - 1, 0)...min(index + 1, tokens.count - 1)].contains { $0.matches(".") }
        text += isQualified || isKnown(token.text) ? SQLText.quote(token.text) : "?"
      case .symbol: text += token.text
      }
    }
    return text.count < Self.longestShown ? text : text + "…"
  }
}
