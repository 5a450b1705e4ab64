/// One SQL statement, read far enough to tell whether its meaning changes when a table gains a column.
///
/// It goes by names alone, since a body of code cannot be compiled without being run or without the application.
package struct StatementText {
  private static let setOperators = ["union", "except", "intersect"]

  private let tokens: [SQLText.Token]

  package static func all(in tokens: [SQLText.Token]) -> [StatementText] {
    tokens.split { $0.matches(";") }.map { StatementText(tokens: Array($0)) }
  }

  /// Whether it inserts or combines rows, which must then have the right number of columns.
  package var needsFixedWidth: Bool {
    tokens.indices.contains { isAny(of: Self.setOperators, at: $0) || insertsInto(at: $0) }
  }

  package func spells(_ keywords: String...) -> Bool {
    tokens.indices.contains { start in keywords.indices.allSatisfy { isAny(of: [keywords[$0]], at: start + $0) } }
  }

  /// Whether a `*` in it stands for the columns of one of `tables`, or of a row in one of `variables`.
  package func expands(_ tables: [String], orRowsIn variables: [String] = []) -> Bool {
    tokens.indices.contains { star in
      // `TABLE t` is short for `SELECT * FROM t`.
      if tokens[star].matches("table"), !isAny(of: ["lock", "alter", "truncate"], at: star - 1) {
        return isName(among: tables, at: star + (isAny(of: ["."], at: star + 2) ? 3 : 1))
      }
      guard tokens[star].matches("*") else { return false }
      guard isAny(of: ["."], at: star - 1) else {
        if isAny(of: ["returning"], at: star - 1) { return tokens.indices.contains { isName(among: tables, at: $0) } }
        return isListed(star...star) && sources(after: star).contains { isName(among: tables, at: $0) }
      }
      let isEnclosed = isAny(of: [")"], at: star - 2) && isAny(of: ["("], at: star - 4)
      var start = star - (isEnclosed ? 4 : 2)
      while isAny(of: ["."], at: start - 1) { start -= 2 }
      return isName(among: variables + tables + aliases(of: tables), at: star - (isEnclosed ? 3 : 2))
        && isListed(start...star)
    }
  }

  /// Whether it casts all the columns of a row in one of `variables` to another table's type, as in `ROW(OLD.*)::log`.
  package func castsRow(in variables: [String]) -> Bool {
    tokens.indices.contains { star in
      let isCast = ["*", ")", ":", ":"].enumerated().allSatisfy { isAny(of: [$1], at: star + $0) }
      return isCast && isName(among: variables, at: star - 2) && !isAny(of: ["text", "varchar"], at: star + 4)
        && (isAny(of: [","], at: star - 3) || isAny(of: ["row"], at: star - 4))
    }
  }

  /// Whether it inserts into `table` without naming the columns.
  package func insertsEveryColumn(of table: String) -> Bool {
    tokens.indices.contains { into in
      let name = into + (isAny(of: ["."], at: into + 2) ? 3 : 1)
      let next = name + (isAny(of: ["as"], at: name + 1) ? 3 : 1)
      return insertsInto(at: into) && isName(among: [table], at: name)
        && isAny(of: ["values", "select", "with"], at: next)
    }
  }

  private func isAny(of keywords: [String], at index: Int) -> Bool {
    tokens.indices.contains(index) && keywords.contains(where: tokens[index].matches)
  }

  private func isName(among names: [String], at index: Int) -> Bool {
    tokens.indices.contains(index) && tokens[index].isName
      && names.contains { SQLText.folded($0) == SQLText.folded(tokens[index].text) }
  }

  private func insertsInto(at index: Int) -> Bool {
    isAny(of: ["into"], at: index)
      && (isAny(of: ["insert", "replace"], at: index - 1) || isAny(of: ["insert"], at: index - 3))
  }

  private func aliases(of tables: [String]) -> [String] {
    tokens.indices.filter { isName(among: tables, at: $0) }.map { $0 + (isAny(of: ["as"], at: $0 + 1) ? 2 : 1) }
      .filter { $0 < tokens.count && tokens[$0].isName }.map { tokens[$0].text }
  }

  /// Whether these tokens are an item of a SELECT or VALUES list whose width matters: not an operand, an argument of a
  /// function, or under EXISTS.
  private func isListed(_ item: ClosedRange<Int>) -> Bool {
    guard isAny(of: ["select", "distinct", "all", "returning", ",", "(", ")"], at: item.lowerBound - 1),
      !isAny(of: ["is", "=", "<", ">", "!", ":"], at: item.upperBound + 1)
    else { return false }
    let isBare = item.count == 1
    if isBare && isAny(of: [")"], at: item.lowerBound - 1) && !isAny(of: ["from", ","], at: item.upperBound + 1) {
      return false
    }
    var depth = 0
    for index in (0..<item.lowerBound).reversed() {
      depth -= tokens[index].nesting
      guard depth < 0 else { continue }
      if isAny(of: ["select", "with"], at: index + 1) { return !isAny(of: ["exists"], at: index - 1) }
      return !isBare && isAny(of: ["values", ","], at: index - 1)
    }
    return true
  }

  /// Where the FROM clause that a bare `*` draws on names its tables. A subquery's own `*` is judged by itself.
  private func sources(after star: Int) -> [Int] {
    var depth = 0
    var isInFrom = false
    var places = [Int]()
    for index in star..<tokens.count {
      depth += tokens[index].nesting
      if depth < 0 || (depth == 0 && isAny(of: Self.setOperators + ["where", "group", "order"], at: index)) { break }
      guard depth == 0 else { continue }
      isInFrom = isInFrom || tokens[index].matches("from")
      if isInFrom && isAny(of: ["from", "join", "only", ",", "."], at: index - 1) { places.append(index) }
    }
    return places
  }
}
