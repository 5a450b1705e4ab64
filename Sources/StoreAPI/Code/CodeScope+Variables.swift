extension CodeScope {
  /// Takes in the variables that a statement fills with a row or with a column's value.
  mutating func addVariables(of bound: BoundStatement, mentions: [BoundStatement.Mention]) {
    let code = bound.statement
    for index in code.indices {
      guard let name = code.name(at: index) else { continue }
      if code.spells("alias", "for", from: index + 1), let row = code.name(at: index + 3).flatMap({ rows[$0] }) {
        rows[name] = row
      }
      let takesResult = code.isFilledByQuery(index) || (code.has("for", at: index - 1) && code.has("in", at: index + 1))
      if takesResult, rows[name] == nil, let row = bound.selectedRow { rows[name] = row }
    }
    guard let (target, value) = code.assignment, target.count == 1, let name = code.name(at: target.lowerBound) else {
      return
    }
    let whole = value..<max(value, code.tokens.count)
    if let row = bound.wholeRows.first(where: { code.operand(around: $0.range) == whole })?.row { rows[name] = row }
    if let column = mentions.first(where: { code.operand(around: $0.range) == whole })?.column { values[name] = column }
  }

  /// Notes whether a statement turns the changing row into a document.
  mutating func addDocuments(of bound: BoundStatement) {
    let calls = bound.wholeRows.filter(\.row.isChanging).compactMap { bound.statement.call(taking: $0.range) }
    if calls.contains(where: { $0.name.name.contains("json") || $0.name.name == "hstore" }) { hasRowDocument = true }
  }
}

extension BoundStatement {
  /// The columns that a view gives as they are, each with the name that it has there.
  var exposedMentions: [(name: String, mention: Mention)] {
    let outer = statement.indices.filter { statement.opener(around: $0) == nil }
    guard !outer.contains(where: { statement.has("union", "except", "intersect", at: $0) }),
      let select = outer.first(where: { statement.has("select", at: $0) })
    else { return [] }
    let items = statement.items(after: select)
    return mentions.compactMap { mention in
      let operand = statement.operand(around: mention.range)
      guard let item = items.first(where: { $0.lowerBound == operand.lowerBound }) else { return nil }
      return statement.outputName(of: operand, in: item).map { ($0, mention) }
    }
  }
}
