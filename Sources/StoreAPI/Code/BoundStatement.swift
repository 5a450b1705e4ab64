/// A statement whose names have been matched to a table's columns and rows.
struct BoundStatement {
  /// One place at which a column's value is meant.
  struct Mention {
    var column: String
    var range: Range<Int>
    var isOfChangingRow: Bool
    /// Whether it is a variable with a copy of the value.
    var isVariable = false
  }

  let statement: CodeStatement
  private let scope: CodeScope
  /// The table and the views of it that the statement names, by where each name ends.
  private var tables: [(index: Int, row: CodeScope.Row)] = []
  /// By variable, table name and alias.
  private var rows: [String: CodeScope.Row]

  init(_ statement: CodeStatement, in scope: CodeScope) {
    self.statement = statement
    self.scope = scope
    rows = scope.rows
    for index in statement.indices {
      guard let name = statement.qualifiedName(endingAt: index), let row = scope.row(of: name),
        statement.isTable(endingAt: index)
      else { continue }
      tables.append((index, row))
      rows[name.name] = row
      if let alias = statement.alias(ofTableEndingAt: index).flatMap(statement.name) { rows[alias] = row }
    }
  }

  /// The row that a `*` in one of its SELECT lists hands on, which may then go by any name.
  var selectedRow: CodeScope.Row? {
    for star in statement.indices where statement.has("*", at: star) {
      let subquery = statement.subquery(around: star)
      if let subquery, statement.has("exists", at: subquery - 1) { continue }
      if statement.has(".", at: star - 1), let row = statement.name(at: star - 2).flatMap({ rows[$0] }) { return row }
      guard statement.has("select", "distinct", ",", at: star - 1) else { continue }
      if let table = tables.first(where: { statement.subquery(around: $0.index) == subquery }) { return table.row }
    }
    return nil
  }

  var mentions: [Mention] {
    var targets = Set<Int>()
    for case .named(_, let index) in statement.writes.map(\.column) { targets.insert(index) }
    let selected = tables.isEmpty ? nil : selectedRow
    return statement.indices.filter { !targets.contains($0) && isOperand(at: $0) }.compactMap {
      statement.has(".", at: $0 - 1) ? qualifiedMention(at: $0, or: selected) : bareMention(at: $0, or: selected)
    }
  }

  /// The places at which a row is meant as a whole.
  var wholeRows: [(range: Range<Int>, row: CodeScope.Row)] {
    let aliases = tables.compactMap { statement.alias(ofTableEndingAt: $0.index) }
    return statement.indices.compactMap { index in
      guard let name = statement.name(at: index), let row = rows[name], row.columns[name] == nil,
        !aliases.contains(index), !tables.contains(where: { $0.index == index })
      else { return nil }
      if statement.spells(".", "*", from: index + 1) { return (index..<index + 3, row) }
      let isQualifier = statement.has(".", at: index + 1) || statement.spells(")", ".", from: index + 1)
      return isQualifier || !isOperand(at: index) || statement.has(".", at: index - 1) ? nil : (index..<index + 1, row)
    }
  }

  /// Not a function, a type, a label or an alias of that name.
  private func isOperand(at index: Int) -> Bool {
    statement.name(at: index) != nil && !statement.has("(", at: index + 1) && !statement.has("as", at: index - 1)
      && !statement.spells(":", ":", from: index - 2) && !statement.spells("%", "type", from: index + 1)
      && !statement.spells("=", ">", from: index + 1) && !statement.isTable(endingAt: index)
      || isInsideFunctionSyntax(index)
  }

  /// The FROM of `extract(year FROM x)` is followed by a value.
  private func isInsideFunctionSyntax(_ index: Int) -> Bool {
    guard statement.name(at: index) != nil, let opener = statement.opener(around: index) else { return false }
    return statement.has("extract", "substring", "trim", "overlay", at: opener - 1)
  }

  private func qualifiedMention(at index: Int, or selected: CodeScope.Row?) -> Mention? {
    let isEnclosed = statement.has(")", at: index - 2)
    let qualifier = statement.name(at: index - (isEnclosed ? 3 : 2)) ?? ""
    let fallback = ["new", "old"].contains(qualifier) ? nil : selected
    guard let row = rows[qualifier] ?? fallback, let column = row.columns[statement.tokens[index].text] else {
      return nil
    }
    let start = isEnclosed ? max(index - 4, 0) : statement.start(ofName: index)
    return Mention(column: column, range: start..<index + 1, isOfChangingRow: row.isChanging)
  }

  private func bareMention(at index: Int, or selected: CodeScope.Row?) -> Mention? {
    guard !statement.has(".", at: index + 1) else { return nil }
    let name = statement.tokens[index].text
    let visible = tables.filter { isVisible(table: $0.index, from: index) }.map(\.row)
    for row in visible + [scope.subject, selected].compactMap(\.self) {
      guard let column = row.columns[name] else { continue }
      return Mention(column: column, range: index..<index + 1, isOfChangingRow: row.isChanging)
    }
    return scope.values[name].map {
      Mention(column: $0, range: index..<index + 1, isOfChangingRow: true, isVariable: true)
    }
  }

  /// A subquery's tables are its own, and what an INSERT reads is not in the table that it fills.
  private func isVisible(table: Int, from index: Int) -> Bool {
    if statement.isInsertion(into: statement.start(ofName: table) - 1) {
      return (min(table, index)..<index).contains { statement.has("conflict", "returning", "matched", at: $0) }
    }
    return statement.subquery(around: table).map { ($0..<statement.closer(of: $0)).contains(index) } ?? true
  }
}
