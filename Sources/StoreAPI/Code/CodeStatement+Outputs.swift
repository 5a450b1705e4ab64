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
