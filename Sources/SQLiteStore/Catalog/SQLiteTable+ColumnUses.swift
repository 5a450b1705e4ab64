import StoreAPI

extension SQLiteTable {
  func reader(through code: [SchemaObject]) -> CodeReader {
    let views = code.filter { $0.type == "view" }
    return CodeReader(of: name, columns: columnNames, through: views.map(\.definition), foldsCase: true)
  }

  /// The triggers and views that would go wrong on ciphertext, whichever table they are on.
  func columnUses(in code: [SchemaObject], by reader: CodeReader) -> [Hazard] {
    code.flatMap { object -> [Hazard] in
      let removal = "DROP \(object.type.uppercased()) \(SQLText.quote(object.name))"
      if object.type == "view" {
        let uses = reader.uses(byDefinition: object.definition.body)
        return Hazard.query("the view \(object.name)", uses: uses, removal: removal)
      }
      let owner = TableName(name: object.table)
      let uses = reader.uses(byTrigger: object.triggerBody, on: owner)
      return Hazard.trigger("the trigger \(object.name) on \(object.table)", on: owner, uses: uses, removal: removal)
    }
  }

  /// The views and triggers that name the table, or name such a view.
  func codeAroundTable() throws -> [SchemaObject] {
    var code: [SchemaObject] = []
    var waiting = objects
    while let object = waiting.popLast() {
      let isKnown = code.contains { $0.type == object.type && $0.name == object.name }
      guard ["view", "trigger"].contains(object.type), !object.isGuard, !isKnown else { continue }
      code.append(object)
      if object.type == "view" { waiting += try connection.objects(around: object.name) }
    }
    return code.sorted { $0.name < $1.name }
  }
}

extension SchemaObject {
  fileprivate var definition: CodeDefinition {
    let tokens = tokens
    let head = tokens.prefix { !$0.matches("as") }
    return CodeDefinition(
      .view, named: TableName(name: name), body: Array(tokens.dropFirst(head.count + 1)),
      parameters: ClauseList(head).contents.filter(\.isName).map(\.text))
  }

  /// Its condition and its statements, without the columns after UPDATE OF.
  fileprivate var triggerBody: [SQLText.Token] {
    tokens.drop { !$0.matches("when") && !$0.matches("begin") }.map { token in
      var token = token
      if token.matches("begin") { (token.kind, token.text) = (.symbol, ";") }
      return token
    }
  }
}
