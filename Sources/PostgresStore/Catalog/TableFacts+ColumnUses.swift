import StoreAPI

// The triggers, rules, policies, views and functions that would go wrong on ciphertext, whichever table they are on.
extension TableFacts {
  var columnUses: [Hazard] {
    code.flatMap { object -> [Hazard] in
      let label = "the \(object.kind) \(object.name) on \(object.owner)"
      let removal = object.removal ?? ""
      switch object.kind {
      case .part:
        return []
      case .function:
        return Hazard.query(
          "the function \(object.owner)", uses: reader.uses(byDefinition: object.tokens), removal: removal)
      case .trigger:
        return Hazard.trigger(label, on: object.owner, uses: uses(byTrigger: object), removal: removal)
      case .rule:
        let actions = object.tokens.drop { !$0.matches("where") && !$0.matches("do") }
        let uses = reader.uses(byTrigger: Array(actions), on: object.owner)
        return Hazard.trigger(label, on: object.owner, uses: uses, removal: removal)
      case .policy:
        let uses = reader.uses(byCondition: object.tokens, on: object.owner)
        return Hazard.rowFilter(.rowSecurityReadsField, label, uses: uses, removal: removal)
      case .view:
        return Hazard.query(
          "the view \(object.owner)", uses: reader.uses(byDefinition: object.tokens), removal: removal)
      }
    }
  }

  private func uses(byTrigger trigger: StoredCode) -> ColumnUses {
    let condition = trigger.tokens.drop { !$0.matches("when") }.prefix { !$0.matches("execute") }
    let body = SQLText.tokens(of: ";" + (trigger.language == "plpgsql" ? trigger.body ?? "" : ""))
    var uses = reader.uses(byTrigger: condition + body, on: trigger.owner, transitionTables: trigger.names ?? [])
    guard code.contains(where: { $0.kind == .part && $0.owner == trigger.owner }) else { return uses }

    let arguments = trigger.tokens.drop { !$0.matches("execute") }.filter { $0.kind == .string }.map(\.text)
    let given = arguments.filter { table[column: $0] != nil }
    if trigger.function?.hasPrefix("tsvector_update_trigger") == true {
      uses.add(.write, of: given.prefix(1))
      uses.add(.read, of: given)
    } else if trigger.language != "plpgsql" {
      // What a function in another language does with a column cannot be told from its text.
      uses.add(.write, of: given + columns(namedIn: trigger.body ?? ""))
    } else if let use = Self.useOfArguments(in: body) {
      uses.add(use, of: given)
    }
    return uses
  }

  /// What a function that serves many tables does with the columns that each trigger names.
  private static func useOfArguments(in body: [SQLText.Token]) -> ColumnUse? {
    func has(_ first: String, before second: String) -> Bool {
      zip(body, body.dropFirst()).contains { $0.matches(first) && $1.matches(second) }
    }
    let replacesRow = has("into", before: "new") || has("new", before: "=") || has("new", before: "#")
    if replacesRow
      || body.contains(where: { $0.matches("jsonb_populate_record") || $0.matches("json_populate_record") })
      || body.contains(where: { $0.matches("populate_record") })
    {
      return .write
    }
    return has(">", before: ">") || body.contains { $0.matches("execute") } ? .read : nil
  }

  private func columns(namedIn source: String) -> [String] {
    let words = Set(source.split { !$0.isLetter && !$0.isNumber && $0 != "_" }.map(String.init))
    return table.columns.map(\.name).filter(words.contains)
  }
}

extension StoredCode {
  fileprivate var tokens: [SQLText.Token] { SQLText.tokens(of: source) }
}
