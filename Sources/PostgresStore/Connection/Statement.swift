/// SQL with its parameters. Each travels in binary, so the SQL casts it to `text` or `text[]` first.
struct Statement {
  var sql: String
  var parameters: [[UInt8]] = []
  /// Whether its result is wanted before the statements after it have run.
  var isAwaited = false
  /// Whether it runs once a batch or once a table, and so is worth preparing.
  var isRepeated = false

  init(_ sql: String, _ texts: String...) {
    self.sql = sql
    parameters = texts.map { Array($0.utf8) }
  }

  /// Adds a parameter, and returns the expression that stands for it.
  mutating func bind(_ bytes: [UInt8], as type: String = "text") -> String {
    parameters.append(bytes)
    return "$\(parameters.count)::\(type)"
  }

  mutating func bind(_ text: String) -> String { bind(Array(text.utf8)) }
}

extension Statement {
  /// Tells our statements from the application's, in the server's logs and statistics.
  static let signature = "/* migrator */"

  /// As it is sent.
  var signed: String { "\(sql)\n\(Self.signature)" }
}
