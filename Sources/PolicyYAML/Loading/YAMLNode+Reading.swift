import FieldCrypto
import MigrationPolicy
import Wording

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
    return try Located(text, at: location).checked(as: subject)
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
    return try Located(text, at: location).checkedCondition(as: subject)
  }

  func database(_ subject: String) throws(PolicyError) -> DatabaseSetting {
    guard let text, !isNull else { throw wrongShape(subject, expected: "a path or a URL", example: "app.sqlite") }
    try refuseLookalikes()
    return DatabaseSetting(try Located(text, at: location).checked(as: subject).value, at: location)
  }

  func flag(_ subject: String) throws(PolicyError) -> Bool {
    if let boolean { return boolean }
    try refuseLookalikes()
    throw PolicyError("\(subject) must be true or false", hint: "write one of them, without quotes", at: location)
  }

  func integer(_ subject: String, in range: ClosedRange<Int>) throws(PolicyError) -> Int {
    if let integer, range.contains(integer) { return integer }
    try refuseLookalikes()
    throw PolicyError(subject, outside: range, at: location)
  }

  func pad(_ subject: String) throws(PolicyError) -> FieldPolicy.Pad {
    if let boolean { return boolean ? .multiple(of: Padding.usualSize) : .off }
    return .multiple(of: try integer("\(subject), unless it is true or false,", in: Padding.sizes))
  }

  var integer: Int? { text.flatMap { Int($0.filter { $0 != "_" }) } }

  func choice<Choice: RawRepresentable<String> & CaseIterable>(_ subject: String) throws(PolicyError) -> Choice {
    let word = try word(subject, among: Choice.allCases.map(\.rawValue))
    guard let choice = Choice(rawValue: word) else { throw PolicyError("\(subject) cannot be \(word)", at: location) }
    return choice
  }

  func word(_ subject: String, among choices: [String]) throws(PolicyError) -> String {
    guard let text, !isNull else {
      throw wrongShape(subject, expected: "one word", example: choices.joined(separator: "` or `"))
    }
    if choices.contains(text) { return text }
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

}

extension YAMLNode.Entry {
  /// The key as the name of a table or a column.
  func name(_ subject: String) throws(PolicyError) -> Located<String> {
    try YAMLNode(content: .scalar(key, isPlain: false), location: location).name(subject)
  }
}
