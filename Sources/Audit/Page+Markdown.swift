extension Page {
  private static let barCells = 10

  /// GitHub's dialect, which has tables.
  var markdown: [String] { ["# \(title.markdown)"] + blocks.flatMap { [""] + Self.markdown(of: $0) } }

  private static func markdown(of block: Block) -> [String] {
    switch block {
    case .heading(let text): ["## \(text.markdown)"]
    case .subheading(let text): ["### \(text.markdown)"]
    case .paragraph(let text): [text.markdown]
    case .list(let items): items.map { "- \($0.markdown)" }
    case .facts(let facts): facts.map { "- \($0.name.markdown): \($0.value.markdown)" }
    case .verdict(_, let title, let text): ["**\(title.markdown).** \(text.markdown)"]
    case .legend: [Segment.Kind.allCases.map { "\($0.glyph) \($0.meaning)" }.joined(separator: " · ")]
    case .table(let columns, let rows):
      ([columns.map(\.markdown), columns.map { _ in "---" }] + rows.map { $0.map(markdown) }).map {
        "| \($0.joined(separator: " | ")) |"
      }
    }
  }

  private static func markdown(of cell: Cell) -> String {
    switch cell {
    case .text(let text): text.markdown
    case .bar(let segments, let label):
      segments.scaled(to: barCells).map { String(repeating: $0.kind.glyph, count: $0.size) }.joined()
        + " \(label.markdown)"
    }
  }
}

extension Page.Segment.Kind {
  fileprivate var glyph: String {
    switch self {
    case .authenticated: "█"
    case .twinned: "▄"
    case .unopened: "▒"
    case .excluded: "░"
    case .exposed: "×"
    }
  }
}

extension String {
  /// Text that stays text, in a cell or at the start of a line. It goes by scalars, as a parser does: a combining mark
  /// would hide the punctuation before it from a comparison of characters.
  fileprivate var markdown: String {
    let scalars = Array(printable.unicodeScalars)
    func isAlphanumeric(_ index: Int) -> Bool {
      scalars.indices.contains(index)
        && (scalars[index].properties.isAlphabetic || ("0"..."9").contains(scalars[index]))
    }
    let leadingDigits = scalars.prefix { ("0"..."9").contains($0) }.count
    return scalars.indices.map { index -> String in
      let scalar = scalars[index]
      let isMarkup: Bool
      switch scalar {
      case "&": return "&amp;"
      case "<": return "&lt;"
      case ">": return "&gt;"
      // No escape keeps an address from becoming a link. A word joiner does, and does not show.
      case "@": return "@&#8288;"
      case " " where index == 0: return "&#32;"
      case "\\", "`", "*", "[", "]", "|", "~", "#", "$", "{", "}": isMarkup = true
      case "_": isMarkup = !isAlphanumeric(index - 1) || !isAlphanumeric(index + 1)
      case "-", "+": isMarkup = index == 0
      case ":": isMarkup = scalars[index...].starts(with: "://".unicodeScalars)
      case ".", ")":
        let followsWWW = String(String.UnicodeScalarView(scalars[..<index].suffix(3))).lowercased() == "www"
        isMarkup = followsWWW || (index > 0 && index == leadingDigits && !isAlphanumeric(index + 1))
      default: isMarkup = false
      }
      return (isMarkup ? "\\" : "") + String(scalar)
    }.joined()
  }
}
