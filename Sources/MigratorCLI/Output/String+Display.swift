extension String {
  /// Terminal cells. It errs on the wide side, so that a fitted line never wraps.
  var cells: Int { reduce(0) { $0 + ($1.unicodeScalars.contains { $0.value >= 0x1100 } ? 2 : 1) } }

  func padded(to width: Int) -> String { self + String(repeating: " ", count: Swift.max(0, width - cells)) }

  func clipped(to width: Int) -> String {
    guard cells > width else { return self }
    var kept = String(prefix(Swift.max(0, width)))
    while !kept.isEmpty, kept.cells >= width { kept.removeLast() }
    return kept + "~"
  }

  /// With its middle left out, since long names often differ only at their ends.
  func abridged(to width: Int) -> String {
    guard cells > width else { return self }
    var tail = suffix(Swift.max(0, (width - 1) / 2))
    while String(tail).cells > Swift.max(0, (width - 1) / 2) { tail.removeFirst() }
    return clipped(to: width - String(tail).cells) + tail
  }

  /// Broken between words. A word that is longer than `width` stays whole.
  func wrapped(to width: Int) -> [String] {
    split(whereSeparator: \.isWhitespace).map(String.init).reduce(into: []) { lines, word in
      if let last = lines.last, last.cells + 1 + word.cells <= width {
        lines[lines.count - 1] += " " + word
      } else {
        lines.append(word)
      }
    }
  }

  /// A line that is too long goes on below, a little further in.
  func folded(to width: Int) -> [String] {
    guard cells > width else { return [self] }
    let margin = String(prefix { $0 == " " })
    return wrapped(to: width - margin.count - 2).enumerated().map { margin + ($0 == 0 ? "" : "  ") + $1 }
  }

  /// The parts between empty lines, each on one line.
  var paragraphs: [String] {
    let lines: [Substring] = split(omittingEmptySubsequences: false, whereSeparator: \.isNewline)
    return lines.split(whereSeparator: \.isEmpty).map { $0.joined(separator: " ") }
  }

  var sentence: String { prefix(1).uppercased() + dropFirst() + "." }

  /// For SQL, which may span lines.
  func indented(by margin: String) -> [String] { split(whereSeparator: \.isNewline).map { margin + $0 } }
}
