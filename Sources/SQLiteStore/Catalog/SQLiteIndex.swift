import StoreAPI

/// An index, whether CREATE INDEX or a table's constraint made it.
struct SQLiteIndex {
  struct Term {
    /// Nil for an expression.
    var column: String?
    var collation: String
    var hasColumnsCollation: Bool
  }

  var name: String
  var isUnique: Bool
  var isPrimaryKey: Bool
  var terms: [Term]
  /// Nil for a constraint's index.
  var object: SchemaObject?

  static func all(of table: String, among objects: [SchemaObject], on connection: Connection) throws -> [SQLiteIndex] {
    try connection.rows(#"SELECT name, "unique", origin FROM pragma_index_list(?) ORDER BY name"#, table) { row in
      let name = row.text(0)
      let terms = try connection.rows("SELECT cid, name, coll FROM pragma_index_xinfo(?) WHERE key", name) {
        let column = $0.integer(0) < 0 ? nil : $0.text(1)
        let collation = $0.text(2)
        let declared = try column.map { try connection.collation(of: $0, in: table) }
        return Term(
          column: column, collation: collation, hasColumnsCollation: declared?.isSameName(as: collation) ?? false)
      }
      return SQLiteIndex(
        name: name, isUnique: row.integer(1) == 1, isPrimaryKey: row.text(2) == "pk", terms: terms,
        object: objects.first { $0.type == "index" && $0.name == name })
    }
  }

  /// The key that it makes, if its columns hold no NULL. An application's own collation is not ours to page in.
  var key: WalkKey? {
    let columns = terms.compactMap { term in
      term.column.map { WalkKey.Column(name: $0, collation: term.hasColumnsCollation ? nil : term.collation) }
    }
    let isBuiltIn = terms.allSatisfy { ["binary", "nocase", "rtrim"].contains(SQLText.folded($0.collation)) }
    return isUnique && isBuiltIn && columns.count == terms.count && list.tail.isEmpty ? WalkKey(columns) : nil
  }

  /// Whether it needs the column in any way.
  func uses(_ column: String) -> Bool {
    terms.contains { $0.column == column }
      || !SQLText.columns([column], readBy: list.contents + list.tail, foldsCase: true).isEmpty
  }

  func described(columns: [String], of table: TableName) -> TableIndex {
    var index = TableIndex(
      name: name,
      removal: object == nil ? "re-create \(table) without that constraint" : "DROP INDEX \(SQLText.quote(name))")
    let list = list
    index.isUnique = isUnique
    index.terms = terms.enumerated().map { place, term in
      var described =
        term.column.map { plain($0, term) }
        ?? expression(list.clauses.dropFirst(place).first?.tokens ?? [], columns: columns)
      described.needs = described.needs ?? ["nocase": .lowercase, "rtrim": .trim][SQLText.folded(term.collation)]
      return described
    }
    if case let predicate = list.tail.dropFirst(), !predicate.isEmpty {
      index.predicate = object?.sql[bytes: predicate.span]
      index.predicateReads = SQLText.columns(columns, readBy: predicate, foldsCase: true, valuesOnly: true)
    }
    return index
  }

  private var list: ClauseList { ClauseList(object?.tokens[...] ?? []) }

  private func plain(_ column: String, _ term: Term) -> TableIndex.Term {
    let collate = term.hasColumnsCollation ? "" : " COLLATE \(SQLText.quote(term.collation))"
    var described = TableIndex.Term(sql: SQLText.quote(column) + collate)
    described.column = column
    return described
  }

  private func expression(_ tokens: ClauseList.Tokens, columns: [String]) -> TableIndex.Term {
    var tokens = tokens
    if let last = tokens.last, last.matches("asc") || last.matches("desc") { tokens.removeLast() }
    var described = TableIndex.Term(sql: object?.sql[bytes: tokens.span] ?? "")
    if tokens.dropLast().last?.matches("collate") == true { tokens.removeLast(2) }
    let read = SQLText.columns(columns, readBy: tokens, foldsCase: true)
    let bare = tokens.filter { $0.nesting == 0 }
    if read.count == 1, bare.count == 2, bare[0].matches("lower") || bare[0].matches("upper") {
      described.column = read[0]
      described.needs = .lowercase
    } else {
      described.reads = read
    }
    return described
  }
}
