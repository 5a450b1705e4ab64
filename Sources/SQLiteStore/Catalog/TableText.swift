import StoreAPI

/// A CREATE TABLE statement, for what no pragma tells and no ALTER TABLE does.
struct TableText {
  struct Check {
    var name: String?
    var expression: ClauseList.Tokens
  }

  private static let constraintKeywords = ["constraint", "primary", "unique", "check", "foreign"]
  private static let markerStart = "/*migrator: "
  private static let markerEnd = "*/"
  private static let checkMarkerStart = "1/*migrator check: "

  let sql: String
  private let clauses: [ClauseList.Clause]
  private let columns: [ClauseList.Clause]

  init(_ sql: String) {
    self.sql = sql
    clauses = ClauseList(SQLText.tokens(of: sql, bracketsQuote: true)[...]).clauses
    columns = clauses.prefix { clause in !Self.constraintKeywords.contains { clause.tokens.first?.matches($0) ?? true }
    }
  }

  var checks: [Check] {
    clauses.flatMap { clause in
      clause.groups(after: "check").map { keyword, expression in
        let before = clause.tokens[..<keyword].suffix(2)
        return Check(
          name: before.first?.matches("constraint") == true ? before.last?.text : nil, expression: expression)
      }
    }
  }

  /// The expression of a generated column.
  func generation(of column: String) -> ClauseList.Tokens {
    clause(of: column)?.groups(after: "as").first?.tokens ?? []
  }

  /// The exact inverse of ADD COLUMN, which puts a comma and the new clause right after the last column.
  func removing(_ column: String) -> String {
    guard let clause = clause(of: column) else { return sql }
    guard let next = columns.first(where: { $0.opener == clause.closer }) else {
      return sql.replacing(bytes: clause.opener..<clause.closer, with: "")
    }
    return sql.replacing(bytes: clause.tokens.span.lowerBound..<next.tokens.span.lowerBound, with: "")
  }

  /// Turns the column's NOT NULL into a comment, from which it can be put back letter for letter.
  func allowingNull(in column: String) -> String {
    guard let clause = clause(of: column) else { return sql }
    let tokens = clause.tokens
    let starts = clause.outerIndices.filter { tokens[$0...].starts(with: ["not", "null"]) { $0.matches($1) } }
    return starts.reversed().reduce(sql) { text, start in
      let hasConflictClause = tokens[(start + 2)...].starts(with: ["on", "conflict"]) { $0.matches($1) }
      let span = tokens[start...].prefix(hasConflictClause ? 5 : 2).span
      return text.replacing(bytes: span, with: Self.markerStart + Self.escaped(sql[bytes: span]) + Self.markerEnd)
    }
  }

  func forbiddingNull(in column: String) throws -> String {
    guard let clause = clause(of: column) else { return sql }
    let span = clause.opener..<clause.closer
    var text = sql[bytes: span]
    while let start = text.firstRange(of: Self.markerStart),
      let end = text[start.upperBound...].firstRange(of: Self.markerEnd)
    {
      let original = text[start.upperBound..<end.lowerBound].replacing(#"\/"#, with: "/").replacing(#"\\"#, with: #"\"#)
      text.replaceSubrange(start.lowerBound..<end.upperBound, with: original)
    }
    let restored = sql.replacing(bytes: span, with: text)
    guard TableText(restored).allowingNull(in: column) != restored else {
      throw StoreError(.other, "the table was re-created without the comment that held its NOT NULL")
    }
    return restored
  }

  /// Makes each CHECK with this expression always true, and keeps the expression in a comment.
  func settingAside(check expression: String) -> String {
    checks.map(\.expression.span).filter { sql[bytes: $0] == expression }.reversed().reduce(sql) {
      $0.replacing(bytes: $1, with: Self.standIn(for: expression))
    }
  }

  func restoring(check expression: String) throws -> String {
    let restored = sql.replacing(Self.standIn(for: expression), with: expression)
    guard TableText(restored).settingAside(check: expression) != restored else {
      throw StoreError(.other, "the table was re-created without the comment that held that CHECK")
    }
    return restored
  }

  /// The stretch in which another text differs from this one, widened until it stands here only once, and what it becomes.
  func difference(to other: String) -> (old: String, new: String) {
    let old = Array(sql.unicodeScalars)
    let new = Array(other.unicodeScalars)
    var head = zip(old, new).prefix { $0 == $1 }.count
    let tail = zip(old[head...].reversed(), new[head...].reversed()).prefix { $0 == $1 }.count
    func stretch(of text: [Unicode.Scalar]) -> String {
      String(String.UnicodeScalarView(text[head..<(text.count - tail)]))
    }
    repeat { head = max(0, head - 16) } while head > 0 && sql.ranges(of: stretch(of: old)).count > 1
    return (stretch(of: old), stretch(of: new))
  }

  private static func standIn(for expression: String) -> String { checkMarkerStart + escaped(expression) + markerEnd }

  /// So that it cannot end the comment that it stands in.
  private static func escaped(_ text: String) -> String {
    text.replacing(#"\"#, with: #"\\"#).replacing("/", with: #"\/"#)
  }

  private func clause(of column: String) -> ClauseList.Clause? {
    columns.first { $0.tokens.first?.text.isSameName(as: column) == true }
  }
}
