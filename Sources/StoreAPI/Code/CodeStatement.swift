/// The shape of one statement: its parentheses, lists and clauses. Names are spelled as the catalog would.
struct CodeStatement {
  private static let clauseWords: Set = [
    "select", "from", "join", "on", "where", "group", "having", "order", "set", "values", "returning", "using", "into",
    "raise", "limit",
  ]
  private static let otherWords: Set = [
    "left", "right", "inner", "full", "cross", "natural", "union", "except", "intersect", "for", "loop", "then", "else",
    "when", "if", "elsif", "and", "or", "not", "in", "exists", "any", "all", "case", "end", "return", "is", "default",
    "window", "distinct", "with", "only", "lateral",
  ]

  private(set) var tokens: [SQLText.Token]
  /// For each token, the parenthesis that it stands in.
  private var openers: [Int?] = []
  private var closers: [Int: Int] = [:]

  init(_ tokens: some Sequence<SQLText.Token>) {
    self.tokens = Array(tokens)
    var open: [Int] = []
    for index in self.tokens.indices {
      // A column may have a keyword's name.
      let isColumn = has(".", at: index - 1) || (has("raise", at: index) && !startsStep(at: index))
      if isColumn && self.tokens[index].kind == .word { self.tokens[index].kind = .quotedName }
      if has(")", at: index), let opener = open.popLast() { closers[opener] = index }
      openers.append(open.last)
      if has("(", at: index) { open.append(index) }
    }
  }

  var indices: Range<Int> { tokens.indices }

  /// Whether one of these keywords or symbols is there.
  func has(_ words: String..., at index: Int) -> Bool {
    keyword(at: index).map(words.contains) ?? false
  }

  func spells(_ words: String..., from start: Int) -> Bool {
    words.indices.allSatisfy { keyword(at: start + $0) == words[$0] }
  }

  func keyword(at index: Int) -> String? {
    guard indices.contains(index), tokens[index].kind == .word || tokens[index].kind == .symbol else { return nil }
    return tokens[index].text
  }

  func name(at index: Int) -> String? {
    guard indices.contains(index), tokens[index].isName else { return nil }
    let text = tokens[index].text
    let isKeyword = tokens[index].kind == .word && (Self.clauseWords.contains(text) || Self.otherWords.contains(text))
    return isKeyword ? nil : text
  }

  func isString(at index: Int) -> Bool { indices.contains(index) && tokens[index].kind == .string }

  func opener(around index: Int) -> Int? { openers.indices.contains(index) ? openers[index] : nil }

  func closer(of opener: Int) -> Int { closers[opener] ?? tokens.count }

  /// Where a name with qualifiers starts, given its last part.
  func start(ofName last: Int) -> Int {
    var start = last
    while has(".", at: start - 1) && name(at: start - 2) != nil { start -= 2 }
    return start
  }

  func end(ofName first: Int) -> Int {
    var end = first
    while has(".", at: end + 1) && name(at: end + 2) != nil { end += 2 }
    return end
  }

  /// The table or function whose name ends there.
  func qualifiedName(endingAt last: Int) -> TableName? {
    name(at: last).map { TableName(schema: has(".", at: last - 1) ? name(at: last - 2) : nil, name: $0) }
  }

  /// The keyword that opens the clause which a token is in, within the same parentheses.
  func clause(around index: Int) -> Int? {
    let opener = opener(around: index)
    return ((opener ?? -1) + 1..<index).last {
      openers[$0] == opener && Self.clauseWords.contains(keyword(at: $0) ?? "") && !has("distinct", at: $0 - 1)
    }
  }

  /// The parenthesis of the subquery that a token is in.
  func subquery(around index: Int) -> Int? {
    sequence(first: index, next: opener).dropFirst().first { has("select", "with", at: $0 + 1) }
  }

  /// The items of the list that follows a parenthesis or a keyword.
  func items(after start: Int) -> [Range<Int>] {
    let level = has("(", at: start) ? start : opener(around: start)
    let limit = level.map(closer) ?? tokens.count
    var items: [Range<Int>] = []
    var first = start + 1
    for index in first..<max(first, limit) where openers[index] == level {
      let endsList = Self.clauseWords.contains(keyword(at: index) ?? "") && !has("distinct", at: index - 1)
      guard endsList || has(",", at: index) else { continue }
      items.append(first..<index)
      if endsList { return items }
      first = index + 1
    }
    return items + [first..<max(first, limit)]
  }

  /// The function that is given exactly these tokens as an argument, and their place among its arguments.
  func call(taking range: Range<Int>) -> (name: TableName, place: Int)? {
    guard let opener = opener(around: range.lowerBound), let name = qualifiedName(endingAt: opener - 1),
      let place = items(after: opener).firstIndex(of: range)
    else { return nil }
    return (name, place)
  }

  /// Whether a procedural statement starts there, after whatever opens its block or its branch.
  func startsStep(at index: Int) -> Bool {
    index == 0 || has("begin", "declare", "then", "else", "loop", at: index - 1) && opener(around: index) == nil
  }

  /// What is assigned, or declared with a value, and where that value starts.
  var assignment: (target: Range<Int>, value: Int)? {
    for start in indices where startsStep(at: start) && name(at: start) != nil {
      let end = end(ofName: start) + 1
      if has("=", at: end) { return (start..<end, end + 1) }
      let rest = (end..<tokens.count).prefix { !has("then", "begin", "loop", at: $0) }
      if has("begin", "declare", at: start) { continue }
      if let sign = rest.first(where: { spells(":", "=", from: $0) && openers[$0] == nil }) {
        return (start..<end, sign + 2)
      }
    }
    return nil
  }

  /// Whether the name that starts there is among those that INTO fills.
  func isFilledByQuery(_ start: Int) -> Bool {
    guard has("into", "strict", ",", at: start - 1), let clause = clause(around: start) else { return false }
    return has("into", at: clause) && !isInsertion(into: clause)
  }

  func isInsertion(into index: Int) -> Bool {
    has("into", at: index) && (has("insert", "replace", "merge", at: index - 1) || has("insert", at: index - 3))
  }

  /// Whether the name that ends there stands where a table does.
  func isTable(endingAt last: Int) -> Bool {
    guard name(at: last) != nil, !has(".", at: last + 1) else { return false }
    var before = start(ofName: last) - 1
    while has("(", at: before) { before -= 1 }
    if has(",", at: before) {
      return clause(around: before).map { has("from", "join", "on", "using", at: $0) } ?? false
    }
    if has("from", at: before) { return !has("distinct", at: before - 1) }
    return has("join", "update", "only", "using", "table", at: before) || isInsertion(into: before)
      || spells("update", "or", from: before - 2)
  }

  /// Where the alias is of the table whose name ends there.
  func alias(ofTableEndingAt last: Int) -> Int? {
    var next = has("(", at: last + 1) ? closer(of: last + 1) + 1 : last + 1
    if has("as", at: next) { next += 1 }
    return name(at: next) == nil ? nil : next
  }
}
