// How far an operand reaches, and what is done to it.
extension CodeStatement {
  /// They put a value into a document or a message as it is.
  private static let containers: Set = [
    "json_build_object", "jsonb_build_object", "json_build_array", "jsonb_build_array", "json_object", "json_array",
    "to_json", "to_jsonb", "hstore", "quote", "quote_literal", "quote_nullable", "pg_notify",
  ]
  private static let equalities = [
    "=", "= =", "< >", "! =", "is", "is not", "is distinct from", "is not distinct from",
  ]

  /// With the parentheses, casts to text and stand-ins for NULL around it, which all leave ciphertext as it is.
  func operand(around range: Range<Int>) -> Range<Int> {
    let before = range.lowerBound - 1
    let after = range.upperBound
    if spells(":", ":", from: after), has("text", "varchar", at: after + 2), !has("(", "[", at: after + 3) {
      return operand(around: range.lowerBound..<after + 3)
    }
    if spells("cast", "(", from: before - 1), spells("as", "text", ")", from: after) {
      return operand(around: before - 1..<after + 3)
    }
    if let call = call(taking: range), ["coalesce", "ifnull"].contains(call.name.name),
      let opener = opener(around: range.lowerBound)
    {
      return operand(around: opener - 1..<min(closer(of: opener) + 1, tokens.count))
    }
    if has("(", at: before), has(")", at: after), name(at: before - 1) == nil, !has("values", at: before - 1) {
      return operand(around: before..<after + 1)
    }
    return range
  }

  /// The row of values that it is one of, as in `(a, b) = (c, d)`; or else itself.
  func tuple(around operand: Range<Int>) -> Range<Int> {
    guard let opener = opener(around: operand.lowerBound), items(after: opener).contains(operand) else {
      return operand
    }
    if has("row", at: opener - 1) { return opener - 1..<closer(of: opener) + 1 }
    return name(at: opener - 1) == nil ? opener..<closer(of: opener) + 1 : operand
  }

  func testsForNull(_ operand: Range<Int>) -> Bool {
    let next = operand.upperBound
    return has("isnull", "notnull", at: next) || spells("is", "null", from: next)
      || spells("is", "not", "null", from: next) || spells("not", "null", from: next)
  }

  func comparesForEquality(_ left: Range<Int>, with right: Range<Int>) -> Bool {
    guard (1...4).contains(right.lowerBound - left.upperBound) else { return false }
    if right.lowerBound == left.upperBound + 1, call(taking: left)?.name.name == "nullif" { return true }
    let sign = (left.upperBound..<right.lowerBound).map { keyword(at: $0) ?? "?" }.joined(separator: " ")
    return Self.equalities.contains(sign) && !has("|", "+", "-", "*", "/", at: left.lowerBound - 1)
      && !has("|", "+", "-", "*", "/", "collate", at: right.upperBound)
  }

  /// Whether it is stored or shown somewhere as it is.
  func copies(_ operand: Range<Int>) -> Bool {
    if let call = call(taking: operand), Self.containers.contains(call.name.name) { return true }
    if let choice = choice(between: operand) { return copies(self.operand(around: choice)) }
    if assignment?.value == operand.lowerBound, operand.upperBound == tokens.count { return true }
    if let opener = opener(around: operand.lowerBound), items(after: opener).contains(operand) {
      return clause(around: opener).map { has("values", at: $0) } ?? false
    }
    guard let clause = clause(around: operand.lowerBound) else { return false }
    let item = items(after: clause).first { $0.contains(operand.lowerBound) }
    switch keyword(at: clause) {
    case "set": return item?.upperBound == operand.upperBound && item?.lowerBound == operand.lowerBound - 2
    case "using", "raise": return item == operand
    case "select":
      let isInserted = (0..<clause).contains { isInsertion(into: $0) && opener(around: $0) == opener(around: clause) }
      return isInserted && item.flatMap { outputName(of: operand, in: $0) } != nil
    default: return false
    }
  }

  /// The name under which an item of a SELECT list gives `operand`, if that is all that it gives.
  func outputName(of operand: Range<Int>, in item: Range<Int>) -> String? {
    let rest = item.upperBound - operand.upperBound
    guard item.lowerBound == operand.lowerBound else { return nil }
    if rest == 0 { return tokens[operand.upperBound - 1].text }
    let hasAlias = rest == 1 || (rest == 2 && has("as", at: operand.upperBound))
    return hasAlias ? name(at: item.upperBound - 1) : nil
  }

  /// Whether it decides which rows a query gives.
  func filters(by operand: Range<Int>) -> Bool {
    sequence(first: operand.lowerBound, next: opener).compactMap(clause).contains {
      has("where", "on", "having", "using", at: $0)
    }
  }

  /// The CASE of which it is one result.
  private func choice(between operand: Range<Int>) -> Range<Int>? {
    guard has("then", "else", at: operand.lowerBound - 1), has("when", "else", "end", at: operand.upperBound),
      let start = (0..<operand.lowerBound).last(where: { has("case", at: $0) }),
      let end = (operand.upperBound..<tokens.count).first(where: { has("end", at: $0) })
    else { return nil }
    return start..<end + 1
  }
}
