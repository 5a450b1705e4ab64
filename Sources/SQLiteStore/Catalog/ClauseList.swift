import StoreAPI

/// The first parenthesized list in some SQL: a table's columns and constraints, an index's terms, or a module's
/// arguments. SQLite has parsed the text already, so it is known to be well formed.
struct ClauseList {
  typealias Tokens = ArraySlice<SQLText.Token>

  struct Clause {
    var tokens: Tokens
    /// The offsets of the comma or parenthesis on either side.
    var opener: Int
    var closer: Int

    /// Its tokens outside any parentheses, by their index in `tokens`.
    var outerIndices: [Int] {
      var depth = 0
      return tokens.indices.filter { index in
        depth += tokens[index].nesting
        return depth == 0
      }
    }

    /// What stands in the parentheses after each use of a keyword.
    func groups(after keyword: String) -> [(keyword: Int, tokens: Tokens)] {
      outerIndices.filter { tokens[$0].matches(keyword) && tokens[($0 + 1)...].first?.nesting == 1 }.map {
        ($0, ClauseList(tokens[$0...]).contents)
      }
    }
  }

  private(set) var clauses: [Clause] = []
  /// Everything between the parentheses.
  private(set) var contents: Tokens = []
  /// What follows the list.
  private(set) var tail: Tokens = []

  init(_ tokens: Tokens) {
    guard let first = tokens.firstIndex(where: { $0.nesting == 1 }) else { return }
    var opener = first
    var depth = 0
    for index in first..<tokens.endIndex {
      depth += tokens[index].nesting
      guard depth == 0 || (depth == 1 && tokens[index].matches(",")) else { continue }
      clauses.append(
        Clause(
          tokens: tokens[(opener + 1)..<index], opener: tokens[opener].range.lowerBound,
          closer: tokens[index].range.lowerBound))
      opener = index
      if depth == 0 {
        contents = tokens[(first + 1)..<index]
        tail = tokens[(index + 1)...]
        return
      }
    }
  }
}

extension ArraySlice<SQLText.Token> {
  /// Where they stand in the UTF-8 of their source.
  var span: Range<Int> { (first?.range.lowerBound ?? 0)..<(last?.range.upperBound ?? 0) }
}
