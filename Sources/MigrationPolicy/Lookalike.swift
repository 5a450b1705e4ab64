import Wording

/// A character that word processors and web pages put in place of the ASCII one that was typed.
package enum Lookalike {
  case smartQuote
  case noBreakSpace
  case unusualSpace

  package init?(_ character: Unicode.Scalar) {
    switch character {
    case "\u{2018}"..."\u{201F}": self = .smartQuote
    case "\u{A0}", "\u{2007}", "\u{202F}": self = .noBreakSpace
    case "\u{2000}"..."\u{200B}", "\u{2060}", "\u{3000}", "\u{FEFF}": self = .unusualSpace
    default: return nil
    }
  }

  /// The first one in unquoted YAML. A curly quote inside a word is an apostrophe, and a name may have one.
  package static func first(inPlain text: some StringProtocol) -> (lookalike: Lookalike, offset: Int)? {
    var isInsideWord = false
    for (offset, character) in text.unicodeScalars.enumerated() {
      if let found = Lookalike(character), found != .smartQuote || !isInsideWord { return (found, offset) }
      isInsideWord = character.properties.isAlphabetic
    }
    return nil
  }

  /// The first one in SQL, outside its strings and quoted names.
  package static func first(inSQL text: String) -> Lookalike? {
    var openQuote: Unicode.Scalar?
    for character in text.unicodeScalars {
      if let quote = openQuote {
        if character == quote { openQuote = nil }
      } else if character == "'" || character == "\"" {
        openQuote = character
      } else if let found = Lookalike(character) {
        return found
      }
    }
    return nil
  }

  package func error(at location: SourceLocation?) -> PolicyError {
    let (found, wanted) =
      switch self {
      case .smartQuote: ("a smart (curly) quote", "a straight quote, ' or \"")
      case .noBreakSpace: ("a no-break space", "an ordinary space")
      case .unusualSpace: ("a wide or invisible space", "an ordinary space")
      }
    return PolicyError(
      "there is \(found) here, as a word processor or a web page leaves",
      hint: "type \(wanted) in its place; if it is meant, put straight quotes around the whole text", at: location)
  }
}
