// The columns that INSERT, UPDATE and MERGE fill.
extension CodeStatement {
  struct Write {
    enum Column {
      /// With the index of its token.
      case named(String, at: Int)
      case place(Int)
    }

    var table: TableName
    var column: Column
    /// Nil where one query gives several columns their values.
    var value: Range<Int>?
    var isInsertion = false
  }

  var writes: [Write] {
    indices.flatMap { index -> [Write] in
      if has("set", at: index) { return updates(at: index) }
      if spells("then", "insert", from: index - 1), !has("into", at: index + 1), let table = target(before: index) {
        return insertions(into: table, from: index + 1)
      }
      guard isInsertion(into: index), case let last = end(ofName: index + 1), let table = qualifiedName(endingAt: last)
      else { return [] }
      return insertions(into: table, from: last + (has("as", at: last + 1) ? 3 : 1))
    }
  }

  /// The table that the statement around a token writes to.
  private func target(before index: Int) -> TableName? {
    let verb = (0..<index).last { isInsertion(into: $0) || (has("update", at: $0) && !has("set", at: $0 + 1)) }
    guard let verb, let last = (verb..<index).first(where: isTable) else { return nil }
    return qualifiedName(endingAt: last)
  }

  private func updates(at set: Int) -> [Write] {
    guard let table = target(before: set) else { return [] }
    return items(after: set).filter { !$0.isEmpty }.flatMap { item -> [Write] in
      let first = item.lowerBound
      guard has("(", at: first) else {
        let value = min(first + 2, item.upperBound)..<item.upperBound
        return [Write(table: table, column: .named(tokens[first].text, at: first), value: value)]
      }
      return columns(listedAt: first).map { Write(table: table, column: $0) }
    }
  }

  private func insertions(into table: TableName, from start: Int) -> [Write] {
    let hasList = has("(", at: start) && !has("select", "with", at: start + 1)
    let rest = min(hasList ? closer(of: start) : start, tokens.count)..<tokens.count
    guard let source = rest.first(where: { has("values", "select", at: $0) }) else { return [] }
    if has("default", at: source - 1) { return [] }
    let values = items(after: spells("values", "(", from: source) ? source + 1 : source)
    let columns = hasList ? columns(listedAt: start) : values.indices.map(Write.Column.place)
    return columns.enumerated().map { place, column in
      Write(table: table, column: column, value: values.dropFirst(place).first, isInsertion: true)
    }
  }

  private func columns(listedAt opener: Int) -> [Write.Column] {
    items(after: opener).compactMap(\.first).map { .named(tokens[$0].text, at: $0) }
  }
}
