/// Tells what triggers, rules, views and conditions do with the columns of one table.
///
/// It goes by names, since a body of code cannot be compiled without being run. Where a name could be the table's
/// column, it is taken to be.
package struct CodeReader: Sendable {
  /// What stands for a name that code only works out when it runs. In a trigger, that is most often its own table.
  private static let computedName = "migrator_computed_name"
  private static let verbs = ["select", "insert", "update", "delete", "merge", "with"]

  private let table: TableName
  private let columns: [String]
  private let foldsCase: Bool
  private var places: [String: [Int]] = [:]
  private(set) var definitions: [CodeDefinition] = []
  private(set) var bodies: [[CodeStatement]] = []
  /// The table, and all else that gives its columns as they are.
  private(set) var scope = CodeScope(sources: [])

  /// `parts` are the table's partitions.
  package init(
    of table: TableName, parts: [TableName] = [], columns: [String], through definitions: [CodeDefinition],
    foldsCase: Bool
  ) {
    self.table = table
    self.columns = columns
    self.foldsCase = foldsCase
    let row = CodeScope.Row(columns: Dictionary(columns.map { (spelled($0), $0) }) { first, _ in first })
    scope.sources = ([table] + parts).map { CodeScope.Source(name: spelled($0), row: row) }
    self.definitions = definitions
    bodies = definitions.map { statements(in: $0.body) }
    for (index, definition) in definitions.enumerated() {
      places[spelled(definition.name.name), default: []].append(index)
    }
    while addSources() {}
  }

  /// `body` has the trigger's condition and its statements. `transitionTables` hold the rows that it fires for.
  package func uses(byTrigger body: [SQLText.Token], on owner: TableName, transitionTables: [String] = [])
    -> ColumnUses
  {
    var scope = scope
    if var row = scope.row(of: spelled(owner)) {
      scope.handsOnValues = !views(named: spelled(owner)).isEmpty
      if body.contains(where: { $0.matches("tg_table_name") || $0.matches("tg_relid") || $0.matches("tg_relname") }) {
        scope.sources.append(CodeScope.Source(name: TableName(name: Self.computedName), row: row))
      }
      row.isChanging = true
      // EXECUTE is handed the row as its first parameter.
      scope.rows = ["old": row, "new": row, "$1": row]
      scope.sources += transitionTables.map { CodeScope.Source(name: TableName(name: $0), row: row) }
    }
    return trace(body, in: scope, isCondition: false)
  }

  /// `owner` is the table whose rows the condition is about.
  package func uses(byCondition condition: [SQLText.Token], on owner: TableName) -> ColumnUses {
    var scope = scope
    scope.subject = scope.row(of: spelled(owner))
    scope.rows[spelled(owner.name)] = scope.subject
    return trace(condition, in: scope, isCondition: true)
  }

  /// For the body of a view or a function, which may give its caller a column as it is, and store what it is given.
  package func uses(byDefinition body: [SQLText.Token]) -> ColumnUses {
    var scope = scope
    scope.handsOnValues = true
    var trace = CodeTrace(of: self, isCondition: false, handsOnValues: true)
    trace.follow(statements(in: body), in: scope, isView: true)
    return trace.uses
  }

  /// For one statement of an application.
  package func uses(byQuery query: [SQLText.Token]) -> ColumnUses {
    var trace = CodeTrace(of: self, isCondition: false)
    trace.follow(query: CodeStatement(query.map(spelled)), in: scope)
    return trace.uses
  }

  /// The variables into which a body puts a row of the table, given those that hold one from the start.
  package func rowVariables(in body: [SQLText.Token], given names: [String]) -> [String] {
    var scope = scope
    for name in names { scope.rows[name] = scope.row(of: spelled(table)) }
    for statement in statements(in: body) { scope.addVariables(of: BoundStatement(statement, in: scope), mentions: []) }
    return scope.rows.keys.sorted()
  }

  func functions(named name: TableName) -> [Int] { definitions(of: .function, named: name) }

  func views(named name: TableName) -> [Int] { definitions(of: .view, named: name) }

  /// Whether it is a view whose query says what each of its columns is called.
  func keepsColumnNames(_ definition: Int) -> Bool {
    definitions[definition].kind == .view && definitions[definition].parameters.isEmpty
  }

  func column(_ column: CodeStatement.Write.Column, of row: CodeScope.Row) -> String? {
    switch column {
    case .named(let name, _): row.columns[spelled(name)]
    case .place(let place): columns.dropFirst(place).first
    }
  }

  private func definitions(of kind: CodeDefinition.Kind, named name: TableName) -> [Int] {
    places[name.name, default: []].filter {
      let schema = definitions[$0].name.schema
      return definitions[$0].kind == kind && (name.schema == nil || schema == nil || name.schema == schema)
    }
  }

  private func trace(_ body: [SQLText.Token], in scope: CodeScope, isCondition: Bool) -> ColumnUses {
    var trace = CodeTrace(of: self, isCondition: isCondition)
    trace.follow(statements(in: body), in: scope)
    return trace.uses
  }

  /// Adds the views and functions that hand on columns of those known so far. False if there was none.
  private mutating func addSources() -> Bool {
    let known = scope.sources.count
    for (index, definition) in definitions.enumerated() where scope.row(of: spelled(definition.name)) == nil {
      var columns: [String: String] = [:]
      for bound in bodies[index].map({ BoundStatement($0, in: scope) }) {
        columns.merge(bound.selectedRow?.columns ?? [:]) { first, _ in first }
        guard keepsColumnNames(index) else { continue }
        // To filter by what a view has computed from a column is to filter by that column.
        for mention in bound.mentions {
          guard let (name, clause) = bound.statement.alias(ofItemAround: mention.range.lowerBound),
            bound.statement.opener(around: clause) == nil, !bound.statement.isNullTestOrCount(mention.range)
          else { continue }
          columns[name] = mention.column
        }
        for (name, mention) in bound.exposedMentions { columns[name] = mention.column }
      }
      if columns.isEmpty { continue }
      scope.sources.append(CodeScope.Source(name: spelled(definition.name), row: CodeScope.Row(columns: columns)))
    }
    return scope.sources.count > known
  }

  /// With those in its strings, if it has an EXECUTE that may run them.
  private func statements(in body: [SQLText.Token]) -> [CodeStatement] {
    var scripts = [body]
    if body.contains(where: { $0.matches("execute") }) {
      let texts = Self.texts(in: body).map { SQLText.tokens(of: Self.withoutPlaceholders($0)) }
      scripts += texts.filter { text in Self.verbs.contains { text.first?.matches($0) == true } }
    }
    return scripts.flatMap { $0.split { $0.matches(";") } }.map { CodeStatement($0.map(spelled)) }
  }

  /// Its strings, with those that `||` strings together as one.
  private static func texts(in body: [SQLText.Token]) -> [String] {
    body.split { $0.matches(";") }.flatMap { statement in
      var texts: [String] = []
      for index in statement.indices where statement[index].kind == .string {
        let before = statement[..<index].suffix(3)
        guard before.last?.matches("|") == true, let start = texts.popLast() else {
          texts.append(statement[index].text)
          continue
        }
        texts.append(start + (before.first?.kind == .string ? "" : " \(computedName) ") + statement[index].text)
      }
      return texts
    }
  }

  private static func withoutPlaceholders(_ format: String) -> String {
    format.replacing(/(%(\d\$)?[Is]\.)?%(\d\$)?[Is]/, with: computedName)
  }

  private func spelled(_ name: String) -> String { foldsCase ? SQLText.folded(name) : name }

  private func spelled(_ name: TableName) -> TableName { TableName(schema: name.schema, name: spelled(name.name)) }

  private func spelled(_ token: SQLText.Token) -> SQLText.Token {
    var token = token
    if token.kind == .word || (foldsCase && token.kind == .quotedName) { token.text = SQLText.folded(token.text) }
    return token
  }
}
