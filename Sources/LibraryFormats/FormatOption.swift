/// A setting of one format.
package struct FormatOption: Sendable {
  package enum Values: Sendable {
    case words([String])
    /// Any text that passes the test. `expectation` says what that is.
    case text(expectation: String, isValid: @Sendable (String) -> Bool)
  }

  package enum Fallback: Sendable {
    case word(String)
    case none
    /// The policy has to choose, and this says how.
    case required(hint: String)
  }

  /// What it takes to change it on a field that is encrypted.
  package enum Reach: Sendable {
    /// Values under one choice do not open under another, so they can be converted, and the choice told from them.
    case container
    /// Values under one choice are read wrongly under another, and nothing tells them apart.
    case plaintext
    /// Values open under any choice, and a run renews those that need it.
    case spelling
  }

  package var name: String
  package var values: Values
  package var fallback: Fallback
  package var reach: Reach
  /// Whether a policy may set it once, for all its fields.
  package var isInherited = false

  package var choices: [String] { if case .words(let words) = values { words } else { [] } }

  package var usualWord: String? { if case .word(let word) = fallback { word } else { nil } }

  package func accepts(_ text: String) -> Bool {
    switch values {
    case .words(let words): words.contains(text)
    case .text(_, let isValid): isValid(text)
    }
  }
}
