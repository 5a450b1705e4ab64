extension String {
  /// A word from a policy, in backticks and safe to print.
  ///
  /// It ends at the first colon or equals sign, because `database:postgres://user:password@host` is one word to YAML.
  package var quotedForMessage: String {
    let shown = unicodeScalars.prefix(64).prefix { $0 != ":" && $0 != "=" }
    let escaped = shown.map { $0.properties.generalCategory == .control ? $0.escaped(asASCII: true) : String($0) }
    return "`\(escaped.joined())\(shown.endIndex == endIndex ? "" : "…")`"
  }
}
