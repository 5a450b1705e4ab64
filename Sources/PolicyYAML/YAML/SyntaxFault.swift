import MigrationPolicy
import Wording

/// Text that libyaml refused, and the likely reason in a writer's terms. It never quotes the text.
struct SyntaxFault {
  private enum Surroundings {
    case quotes, brackets, punctuation, other
  }

  var problem: String
  var location: SourceLocation
  /// What libyaml was reading, such as "while scanning a quoted scalar", and where that began.
  var context: (text: String, start: SourceLocation)?

  /// False if the characters made sense, and their order did not.
  var isLexical: Bool

  /// Bytes that are not text. libyaml gives only their offset, so the place is counted from the text before them.
  static func unreadable(_ problem: String, after text: String, file: String) -> PolicyError {
    let lines = lines(of: text)
    return PolicyError(
      "the policy is not UTF-8 text here (\(problem))", hint: "save the file as plain text in UTF-8",
      at: SourceLocation(file: file, line: lines.count, column: (lines.last?.unicodeScalars.count ?? 0) + 1))
  }

  func explained(in text: String) -> PolicyError {
    let lines = Self.lines(of: text)
    let surroundings = surroundings(in: lines)
    for (number, line) in suspectLines(among: lines, in: surroundings) {
      func place(_ offset: Int) -> SourceLocation {
        SourceLocation(file: location.file, line: number, column: offset + 1)
      }
      if let (lookalike, offset) = Lookalike.first(inPlain: line) { return lookalike.error(at: place(offset)) }
      if isLexical, surroundings != .quotes, number == location.line, let offset = Self.indentingTab(in: line) {
        return PolicyError("this line is indented with a tab", hint: "YAML indents with spaces only", at: place(offset))
      }
      if let offset = Self.crampedColon(in: line), surroundings != .quotes && surroundings != .brackets {
        return PolicyError("there is no space after this colon", hint: "write `key: value`", at: place(offset))
      }
    }
    let during = context.map { " \($0.text) that starts on line \($0.start.line)" } ?? ""
    return PolicyError(
      "the policy is not valid YAML: \(problem)\(during)", hint: hint(in: surroundings, lines), at: location)
  }

  /// By the character with which the faulty part begins.
  private func surroundings(in lines: [Substring]) -> Surroundings {
    guard let opening = context.flatMap({ Self.character(at: $0.start, in: lines) }) else { return .other }
    if isLexical && "\"'".unicodeScalars.contains(opening) { return .quotes }
    if !isLexical && "[{,]}".unicodeScalars.contains(opening) { return .brackets }
    return isLexical && "\t@`%*&".unicodeScalars.contains(opening) ? .punctuation : .other
  }

  /// libyaml often notices late: it takes a faulty line for the start of a longer value, or reads on for a quote.
  private func suspectLines(among lines: [Substring], in surroundings: Surroundings) -> [(number: Int, text: Substring)]
  {
    let lines = lines.enumerated().prefix(location.line)
      .map { (number: $0.offset + 1, text: $0.element.prefix { $0 != "#" }) }
      .filter { $0.number == location.line || $0.text.contains { $0 != " " } }
    return surroundings == .quotes ? lines.filter { $0.number == context?.start.line } : lines.suffix(2)
  }

  private func hint(in surroundings: Surroundings, _ lines: [Substring]) -> Advice {
    switch surroundings {
    case .quotes where Self.character(at: location, in: lines) != nil && lines[location.line - 1].contains("\\"):
      "a backslash starts an escape inside double quotes; use single quotes, and type each character as it is"
    case .quotes: "close the quote"
    case .brackets: "check the commas and the closing ] or }; in brackets, quote any text that holds one of , : [ ] { }"
    case .punctuation: "put quotes around text that starts with punctuation"
    case .other:
      "line up the keys of one level, end each with `: `, and put quotes around a whole value that holds `: ` or quotes"
    }
  }

  private static func character(at place: SourceLocation, in lines: [Substring]) -> Unicode.Scalar? {
    lines.dropFirst(place.line - 1).first?.unicodeScalars.dropFirst(place.column - 1).first
  }

  private static func lines(of text: String) -> [Substring] {
    text.trimmingPrefix("\u{FEFF}").split(omittingEmptySubsequences: false, whereSeparator: \.isNewline)
  }

  private static func indentingTab(in line: Substring) -> Int? {
    Array(line.prefix { $0 == " " || $0 == "\t" || $0 == "-" }).firstIndex(of: "\t")
  }

  /// Finds the colon of `key:value`.
  private static func crampedColon(in line: Substring) -> Int? {
    let key = line.drop { $0 == " " }.prefix { $0.isLetter || $0.isNumber || $0 == "_" || $0 == "." }
    let rest = line[key.endIndex...]
    guard !key.isEmpty, rest.first == ":", rest.dropFirst().first?.isWhitespace == false else { return nil }
    return line[..<key.endIndex].unicodeScalars.count
  }
}
