/// Follows one trigger or condition through every view and function that it names, and collects what they do.
struct CodeTrace {
  private struct Visit: Hashable {
    var definition: Int
    var scope: CodeScope
  }

  private let reader: CodeReader
  /// A condition has no harmless use for a whole row, as an audit trigger has.
  private let isCondition: Bool
  /// Whether the values that the code is given are the application's, and so sealed.
  private let handsOnValues: Bool
  private var visits = Set<Visit>()
  private(set) var uses = ColumnUses()

  init(of reader: CodeReader, isCondition: Bool, handsOnValues: Bool = false) {
    self.reader = reader
    self.handsOnValues = handsOnValues
    self.isCondition = isCondition
  }

  /// An application's own statement may write a column, and be handed it, as it likes.
  mutating func follow(query statement: CodeStatement, in scope: CodeScope) {
    let bound = BoundStatement(statement, in: scope)
    let mentions = bound.mentions
    for mention in mentions {
      let operand = statement.operand(around: mention.range)
      if statement.call(taking: operand)?.name.name == "count" { continue }
      if let output = statement.output(of: operand) {
        if statement.sorts(by: output) { uses.add(.read, of: mention.column) }
      } else if let use = use(of: mention, among: mentions, in: statement), use != .write {
        uses.add(use, of: mention.column)
      }
    }
  }

  mutating func follow(_ statements: [CodeStatement], in scope: CodeScope, isView: Bool = false) {
    var scope = scope
    for statement in statements {
      let bound = BoundStatement(statement, in: scope)
      let mentions = bound.mentions
      let exposed = isView ? bound.exposedMentions.map(\.mention.range) : []
      for mention in mentions where !exposed.contains(mention.range) {
        guard let use = use(of: mention, among: mentions, in: statement) else { continue }
        uses.add(use, of: mention.column)
      }
      addWrites(of: statement, in: scope)
      scope.addDocuments(of: bound)
      addWholeRows(of: bound, in: scope)
      followDefinitions(namedIn: bound, mentions: mentions)
      scope.addVariables(of: bound, mentions: mentions)
    }
  }

  private func use(of mention: BoundStatement.Mention, among all: [BoundStatement.Mention], in code: CodeStatement)
    -> ColumnUse?
  {
    if code.assignment?.target == mention.range || code.isFilledByQuery(mention.range.lowerBound) {
      return mention.isVariable ? nil : .write
    }
    let operand = code.operand(around: mention.range)
    if code.isNullTestOrCount(operand) || testsForChange(mention, among: all, in: code) { return .test }
    // What becomes of an argument is in the body of the function.
    if let call = code.call(taking: operand), !reader.functions(named: call.name).isEmpty { return nil }
    if code.copies(operand) { return isCondition ? .read : .copy }
    return code.filters(by: operand) || code.filters(byAliasOf: operand) ? .filter : .read
  }

  private func testsForChange(
    _ mention: BoundStatement.Mention, among all: [BoundStatement.Mention], in code: CodeStatement
  ) -> Bool {
    let own = code.tuple(around: code.operand(around: mention.range))
    return mention.isOfChangingRow
      && all.filter { $0.column == mention.column && $0.isOfChangingRow }.contains {
        let other = code.tuple(around: code.operand(around: $0.range))
        return code.comparesForEquality(own, with: other) || code.comparesForEquality(other, with: own)
      }
  }

  private mutating func addWrites(of statement: CodeStatement, in scope: CodeScope) {
    for write in statement.writes {
      guard let row = scope.row(of: write.table), let column = reader.column(write.column, of: row) else { continue }
      // A new row that only repeats what a trigger was given may be a history's. A view hands on what it was given.
      let mayRepeat = write.isInsertion || scope.handsOnValues
      guard mayRepeat, let value = write.value, statement.isPlainName(value) else {
        uses.add(.write, of: column)
        continue
      }
      guard !scope.handsOnValues, !statement.has("null", "default", at: value.lowerBound) else { continue }
      let member = value.first { statement.has("new", "old", at: $0) && statement.has(".", at: $0 + 1) }
      let fill = ColumnUses.Fill(column: column, source: member.flatMap { statement.name(at: $0 + 2) })
      if !uses.fills.contains(fill) { uses.fills.append(fill) }
    }
  }

  private mutating func addWholeRows(of bound: BoundStatement, in scope: CodeScope) {
    let code = bound.statement
    for (range, row) in bound.wholeRows {
      let call = code.call(taking: range)
      if let call, !reader.functions(named: call.name).isEmpty { continue }
      let isComputedWith = call != nil || code.spells(":", ":", from: range.upperBound) || scope.subject != nil
      if isCondition && isComputedWith { uses.add(.read, of: row.columns.values) }
      if row.isChanging, code.assignment?.target == range || code.isFilledByQuery(range.lowerBound) {
        let assigned = code.listsWholeRow ? Array(row.columns.keys) : code.wordsInStrings
        uses.add(.write, of: assigned.compactMap { row.columns[$0] })
      }
    }
    guard scope.hasRowDocument, let row = scope.rows.values.first(where: \.isChanging) else { return }
    for index in code.indices where code.isString(at: index) && code.followsArrow(index) {
      if let column = row.columns[code.tokens[index].text] { uses.add(.read, of: column) }
    }
  }

  private mutating func followDefinitions(namedIn bound: BoundStatement, mentions: [BoundStatement.Mention]) {
    let code = bound.statement
    for index in code.indices {
      guard let name = code.qualifiedName(endingAt: index) else { continue }
      for view in reader.views(named: name) where code.isTable(endingAt: index) { visit(view, in: reader.scope) }
      for function in reader.functions(named: name) where code.has("(", at: index + 1) {
        var scope = reader.scope
        scope.handsOnValues = handsOnValues
        for (place, argument) in code.items(after: index + 1).enumerated() {
          let row = bound.wholeRows.first { $0.range == argument }?.row
          let column = mentions.first { code.operand(around: $0.range) == argument }?.column
          for parameter in reader.definitions[function].parameters.dropFirst(place).prefix(1) + ["$\(place + 1)"] {
            scope.rows[parameter] = row
            scope.values[parameter] = column
          }
        }
        visit(function, in: scope)
      }
    }
  }

  private mutating func visit(_ definition: Int, in scope: CodeScope) {
    guard visits.insert(Visit(definition: definition, scope: scope)).inserted else { return }
    follow(reader.bodies[definition], in: scope, isView: reader.keepsColumnNames(definition))
  }
}

extension CodeStatement {
  /// A column, a variable or NULL, with nothing computed from it.
  fileprivate func isPlainName(_ range: Range<Int>) -> Bool {
    range.contains { first in
      guard let name = name(at: first), name.first?.isNumber == false else { return has("default", at: first) }
      return operand(around: first..<end(ofName: first) + 1) == range || spells(".", "*", from: first + 1)
    } || (range.count == 1 && has("*", at: range.lowerBound))
  }

  /// Whether the row that it assigns is made anew, column by column.
  fileprivate var listsWholeRow: Bool {
    guard let value = assignment?.value else { return indices.contains { has("select", at: $0) } }
    return has("row", "(", at: value)
  }

  fileprivate func followsArrow(_ index: Int) -> Bool {
    spells("-", ">", from: index - 2) || spells("-", ">", ">", from: index - 3)
  }

  fileprivate var wordsInStrings: [String] {
    tokens.filter { $0.kind == .string }.flatMap { [$0.text] + SQLText.tokens(of: $0.text).map(\.text) }
  }
}
