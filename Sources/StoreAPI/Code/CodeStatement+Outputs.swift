// The values that a query hands to whoever has asked.
extension CodeStatement {
  struct Output {
    /// The keyword that opens its list.
    var clause: Int
    /// From 1.
    var place: Int
    var name: String
  }

  /// Nil unless `operand` is a whole item of a SELECT or RETURNING list.
  func output(of operand: Range<Int>) -> Output? {
    guard let clause = clause(around: operand.lowerBound), has("select", "returning", at: clause) else { return nil }
    for (offset, item) in items(after: clause).enumerated() where item.contains(operand.lowerBound) {
      let start = has("distinct", "all", at: item.lowerBound) ? item.lowerBound + 1 : item.lowerBound
      return outputName(of: operand, in: start..<item.upperBound).map {
        Output(clause: clause, place: offset + 1, name: $0)
      }
    }
    return nil
  }

  /// The name that AS gives to the item of a SELECT list that a token is in, and the keyword that opens that list.
  func alias(ofItemAround index: Int) -> (name: String, clause: Int)? {
    let clauses = sequence(first: index, next: opener).compactMap(clause)
    guard let select = clauses.first(where: { has("select", at: $0) }),
      let last = items(after: select).first(where: { $0.contains(index) })?.last, last > index,
      !has(".", ":", at: last - 1), let name = name(at: last)
    else { return nil }
    return (name, select)
  }

  /// Whether a subquery computes a value by `operand`, and the query around it chooses rows by that.
  func filters(byAliasOf operand: Range<Int>) -> Bool {
    guard let (alias, clause) = alias(ofItemAround: operand.lowerBound), let start = opener(around: clause) else {
      return false
    }
    return indices.contains {
      !(start...closer(of: start)).contains($0) && name(at: $0) == alias && filters(by: $0..<$0 + 1)
    }
  }

  /// Both give the same answer for ciphertext.
  func isNullTestOrCount(_ range: Range<Int>) -> Bool {
    let operand = operand(around: range)
    return testsForNull(operand) || call(taking: operand)?.name.name == "count"
  }

  /// Whether rows are sorted, grouped or matched by an output: by its place or its name, by DISTINCT, or after IN.
  func sorts(by output: Output) -> Bool {
    let level = opener(around: output.clause)
    if has("distinct", at: output.clause + 1) && items(after: output.clause).count == 1 { return true }
    if let level, has("in", "=", "any", at: level - 1) { return true }
    return indices.contains { index in
      guard opener(around: index) == level, has("by", ",", at: index - 1), let clause = clause(around: index) else {
        return false
      }
      return has("order", "group", at: clause) && [String(output.place), output.name].contains(tokens[index].text)
    }
  }
}
