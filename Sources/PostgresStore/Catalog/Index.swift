import StoreAPI

/// What the catalog says of an index on a table, or on one of its partitions alone.
struct Index: Decodable {
  /// A third of a page, less the entry's own header.
  private static let longestBTreeEntry = 2680

  struct Term: Decodable {
    var sql: String
    var column: String?
    var isKey: Bool
    /// Nil where it is the column's own.
    var collation: String?
    var isDeterministic: Bool?
    var hasDefaultClass: Bool?
    var classTakesText: Bool?
  }

  var name: String
  var qualifiedName: String
  var table: String
  var isOnRoot: Bool
  var method: String
  var isPrimary: Bool
  var isUnique: Bool
  var isValid: Bool
  var isReplicaIdentity: Bool
  var treatsNullsAsEqual: Bool
  var constraint: String?
  var predicate: String?
  var definition: String
  var terms: [Term]

  static func all(of table: TableName, _ server: Server) throws -> [Index] {
    let query = """
      \(Relation.tree)
      SELECT relname AS name, indexrelid::regclass::text AS qualified_name, indrelid::regclass::text AS table,
        indrelid = $1::text::regclass AS is_on_root, amname AS method, indisprimary AS is_primary,
        indisunique AS is_unique, indisvalid AS is_valid, indisreplident AS is_replica_identity,
        coalesce(to_jsonb(i) -> 'indnullsnotdistinct', 'false') AS treats_nulls_as_equal,
        (SELECT quote_ident(conname) FROM pg_constraint
         WHERE conrelid = indrelid AND conindid = indexrelid AND contype IN ('p', 'u', 'x')) AS constraint,
        pg_get_expr(indpred, indrelid) AS predicate, pg_get_indexdef(indexrelid) AS definition,
        (SELECT json_agg(json_build_object(
           'sql', pg_get_indexdef(indexrelid, n + 1, false), 'column', attname, 'is_key', n < indnkeyatts,
           'collation', CASE WHEN indcollation[n] NOT IN (0, attcollation) THEN indcollation[n]::regcollation::text END,
           'is_deterministic', (SELECT collisdeterministic FROM pg_collation WHERE oid = indcollation[n]),
           'has_default_class', opcdefault, 'class_takes_text', opcintype = 'text'::regtype) ORDER BY n)
         FROM generate_series(0, indnatts - 1) AS n
         LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[n]
         LEFT JOIN pg_opclass o ON o.oid = indclass[n]) AS terms
      FROM tree JOIN pg_index i ON indrelid = tree.oid JOIN pg_class c ON c.oid = indexrelid
      JOIN pg_am am ON am.oid = relam
      WHERE NOT relispartition OR indrelid = $1::text::regclass
      ORDER BY indisprimary DESC, indnkeyatts, relname
      """
    return try server.fetch(Index.self, Statement(query, table.sql))
  }

  var keyTerms: [Term] { terms.filter(\.isKey) }

  var removal: String {
    constraint.map { "ALTER TABLE \(table) DROP CONSTRAINT \($0)" } ?? "DROP INDEX \(qualifiedName)"
  }

  func walkKey(in table: TableCatalog) -> WalkKey? {
    guard isOnRoot, isUnique, isValid, predicate == nil else { return nil }
    let columns = keyTerms.compactMap { term -> WalkKey.Column? in
      guard let name = term.column, table[column: name]?.isNullable == false else { return nil }
      return WalkKey.Column(name: name, collation: term.collation)
    }
    return columns.count == keyTerms.count ? WalkKey(columns) : nil
  }

  func described(in table: TableCatalog) -> TableIndex {
    var index = TableIndex(name: name, removal: removal)
    index.terms = keyTerms.map { $0.described(in: table) }
    index.included = terms.filter { !$0.isKey }.compactMap(\.column)
    // One partition's uniqueness cannot be put on the whole table's blind index; a hazard says so.
    index.isUnique = isUnique && isOnRoot
    index.isValid = isValid
    index.treatsNullsAsEqual = treatsNullsAsEqual
    index.predicate = predicate
    index.predicateReads = table.columns(readBy: predicate ?? "", valuesOnly: true)
    index.longestEntry = method == "btree" ? Self.longestBTreeEntry : nil
    return index
  }
}

extension Index.Term {
  fileprivate func described(in table: TableCatalog) -> TableIndex.Term {
    var term = TableIndex.Term(sql: column.map(SQLText.quote) ?? sql)
    if let column {
      term.column = column
      let ignoresCase = isDeterministic == false || table[column: column]?.type.isCaseInsensitive == true
      term.needs = ignoresCase ? .casefold : nil
      return term
    }
    let reads = table.columns(readBy: sql)
    let words = SQLText.tokens(of: sql.replacing("::text", with: "")).filter { !$0.matches("(") && !$0.matches(")") }
    if reads.count == 1, words.count == 2, words[0].matches("lower") || words[0].matches("upper") {
      term.column = reads[0]
      term.needs = .casefold
    } else {
      term.reads = reads
    }
    return term
  }
}

extension TableCatalog {
  /// The columns that an expression names. A name that is not quoted stands for its lowercase.
  func columns(readBy sql: String, valuesOnly: Bool = false) -> [String] {
    var tokens = SQLText.tokens(of: sql)
    for index in tokens.indices where tokens[index].kind == .word {
      tokens[index].text = SQLText.folded(tokens[index].text)
    }
    return SQLText.columns(columns.map(\.name), readBy: tokens, foldsCase: false, valuesOnly: valuesOnly)
  }
}
