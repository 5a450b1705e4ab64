import StoreAPI

/// A virtual table of the FTS3, FTS4 or FTS5 module.
struct FullTextIndex {
  let name: String
  /// Empty where FTS4 takes them all from its content.
  private(set) var columns: [String] = []
  /// The table or view that it indexes without keeping a copy.
  private(set) var content: String?

  init?(_ object: SchemaObject) {
    let tokens = object.tokens
    guard object.type == "table", let module = tokens.drop(while: { !$0.matches("using") }).dropFirst().first,
      ["fts3", "fts4", "fts5"].contains(SQLText.folded(module.text))
    else { return nil }
    name = object.name
    for argument in ClauseList(tokens[...]).clauses.map({ Array($0.tokens) }) where !argument.isEmpty {
      if argument.count < 3 || !argument[1].matches("=") {
        columns.append(argument[0].text)
      } else if argument[0].matches("content") {
        content = argument[2].text
      }
    }
  }

  /// The statements of a trigger's body that name this index.
  func tokens(feedingItIn trigger: SchemaObject) -> [ClauseList.Tokens] {
    trigger.tokens.drop { !$0.matches("begin") }.split { $0.matches(";") }.filter { statement in
      statement.contains { $0.text.isSameName(as: name) }
    }
  }
}
