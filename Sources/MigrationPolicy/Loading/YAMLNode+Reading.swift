import FieldCrypto

/// Reads a node as one of the kinds of value that settings have. `subject` names the setting in errors.
extension YAMLNode {
  /// The items of a list; any other value stands for a list of one.
  var items: [YAMLNode] {
    if case .list(let items) = content { items } else { [self] }
  }

  /// A name where nothing else could stand: in a list, or as a key.
  func name(_ subject: String) throws(PolicyError) -> Located<String> {
    guard let text else { throw wrongShape(subject, expected: "a name", example: "email") }
    try refuseLookalikes()
    return Located(try checked(text, subject), at: location)
  }

  /// A name as a setting's whole value, where a bare `null` or `false` more likely means "none" than a new column.
  func nameSetting(_ subject: String) throws(PolicyError) -> Located<String> {
    if let word = plainText, !word.isEmpty, isNull || boolean != nil {
      throw PolicyError(
        "\(subject) takes a name, and `\(word)` may not be meant as one",
        hint: "remove the setting, or write \"\(word)\" in quotes if that is the name", at: location)
    }
    return try name(subject)
  }

  func condition(_ subject: String) throws(PolicyError) -> Located<String> {
    guard let text, !isNull else { throw wrongShape(subject, expected: "an SQL condition", example: "\"kind = 'a'\"") }
    if let lookalike = Lookalike.first(inSQL: text) { throw lookalike.error(at: location) }
    return Located(try checked(text, subject), at: location)
  }

  func database(_ subject: String) throws(PolicyError) -> DatabaseSetting {
    guard let text, !isNull else { throw wrongShape(subject, expected: "a path or a URL", example: "app.sqlite") }
    try refuseLookalikes()
    return DatabaseSetting(try checked(text, subject), at: location)
  }

  func flag(_ subject: String) throws(PolicyError) -> Bool {
    if let boolean { return boolean }
    try refuseLookalikes()
    throw PolicyError("\(subject) must be true or false", hint: "write one of them, without quotes", at: location)
  }

  func integer(_ subject: String, in range: ClosedRange<Int>) throws(PolicyError) -> Int {
    if let integer, range.contains(integer) { return integer }
    try refuseLookalikes()
    throw PolicyError(
      "\(subject) must be a whole number from \(range.lowerBound) to \(range.upperBound)",
      hint: "write it in digits, with no comma or unit", at: location)
  }

  func pad(_ subject: String) throws(PolicyError) -> FieldPolicy.Pad {
    if let boolean { return boolean ? .multiple(of: Padding.usualSize) : .off }
    return .multiple(of: try integer("\(subject), unless it is true or false,", in: Padding.sizes))
  }

  var integer: Int? { text.flatMap { Int($0.filter { $0 != "_" }) } }

  func choice<Choice: RawRepresentable<String> & CaseIterable>(_ subject: String) throws(PolicyError) -> Choice {
    let choices = Choice.allCases.map(\.rawValue)
    guard let text, !isNull else {
      throw wrongShape(subject, expected: "one word", example: choices.joined(separator: "` or `"))
    }
    if let choice = Choice(rawValue: text) { return choice }
    try refuseLookalikes()
    throw PolicyError(
      "\(subject) cannot be \(text.quotedForMessage)", hint: Spelling.hint(for: text, among: choices), at: location)
  }

  func wrongShape(_ subject: String, expected: String, example: String) -> PolicyError {
    lookalikeError
      ?? PolicyError("\(subject) must be \(expected), but is \(shape)", hint: "for example `\(example)`", at: location)
  }

  func refuseLookalikes() throws(PolicyError) {
    if let lookalikeError { throw lookalikeError }
  }

  private var lookalikeError: PolicyError? {
    guard let (lookalike, offset) = plainText.flatMap(Lookalike.first(inPlain:)) else { return nil }
    return lookalike.error(
      at: SourceLocation(file: location.file, line: location.line, column: location.column + offset))
  }

  private func checked(_ text: String, _ subject: String) throws(PolicyError) -> String {
    guard !text.allSatisfy(\.isWhitespace) else {
      throw PolicyError("\(subject) is empty", hint: "fill it in, or remove it", at: location)
    }
    // C libraries would stop reading at the NUL, and act on another name or condition.
    guard !text.utf8.contains(0) else {
      throw PolicyError("\(subject) holds a NUL character", hint: "remove the `\\0`", at: location)
    }
    return text
  }
}

extension YAMLNode.Entry {
  /// The key as the name of a table or a column.
  func name(_ subject: String) throws(PolicyError) -> Located<String> {
    try YAMLNode(content: .scalar(key, isPlain: false), location: location).name(subject)
  }
}
