import FieldCrypto
import Primitives
import StoreAPI
import Wording

extension SQLiteStore: CatalogStore {
  package func catalog() throws -> Catalog {
    let ours = StateTable.allCases.map(\.sqliteName)
    let names = try connection.rows("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name") { $0.text(0) }
    var catalog = Catalog(
      engine: "sqlite", label: file.label,
      names: names.filter { !$0.hasPrefix("sqlite_") && !ours.contains($0) }.map { TableName(name: $0) },
      snapshotDirectory: file.path + ".snapshots")
    catalog.identity = file.path
    catalog.foldsCase = true
    catalog.longestValue = connection.longestValue
    catalog.logBytes =
      try isInWALMode()
      ? min(Int(turns.pagesPerCheckpoint), 200 * connection.integer("PRAGMA page_count"))
        * connection.integer("PRAGMA page_size") : 0
    catalog.scrubbedBytes = try connection.integer("PRAGMA page_count") * connection.integer("PRAGMA page_size")
    if try connection.isCoreDataStore() {
      catalog.hazards.append(
        .warning(
          .coreData, nil, .always, "is a Core Data store, whose model knows nothing of ciphertext",
          remedy: "close the application first, and have it read each encrypted attribute as a string"))
    }
    return catalog
  }

  package func describe(_ table: TableName) throws -> TableCatalog {
    try connection.transaction(for: .reading) { try SQLiteTable(table, on: connection).catalog() }
  }

  package func inspect(condition: String, on table: TableCatalog, protecting columns: [TableName: Set<String>]) throws
    -> ConditionVerdict
  {
    var depth = 0
    for token in SQLText.tokens(of: condition, bracketsQuote: true) {
      depth += token.nesting
      if depth < 0 || token.matches(";") { return .invalid(reason: "it is not one expression") }
    }
    do {
      let query = "SELECT 1 FROM \(table.name.sql) WHERE \(SQLText.enclose(condition))"
      for name in (columns.keys + [table.name]).sorted(by: { $0.name < $1.name }) {
        let read = try connection.columns(of: name.name, readBy: query)
        if let column = read.first(where: columns[name, default: []].contains) {
          return .reads(table: name, column: column)
        }
      }
      return .valid
    } catch let error as StoreError where error.kind == .other {
      return .invalid(reason: error.message)
    }
  }

  package func measure(_ columns: [MeasuredColumn], in table: TableCatalog) throws -> TableMeasure {
    let query = TableMeasure.query(
      columns, in: table.name, size: { "length(CAST(\(SQLText.quote($0)) AS BLOB))" },
      startsWith: { "substr(\(SQLText.quote($0)), 1, \($1.count)) IS \(SQLText.literal($1))" },
      fence: "LIMIT -1 OFFSET 0")
    let numbers = try connection.rows(query) { (0..<2 + 3 * columns.count).map($0.integer) }
    return TableMeasure(numbers.flatMap(\.self), of: columns)
  }

  package func hasRows(in table: TableCatalog, where condition: String) throws -> Bool {
    try connection.integer("SELECT EXISTS (SELECT 1 FROM \(table.name.sql) NOT INDEXED WHERE \(condition))") == 1
  }

  package func holds(_ condition: String) throws -> Bool { try connection.integer("SELECT \(condition)") == 1 }

  package func recordedQueries() -> [String] { [] }

  /// The sorter may spill to a file, so it is given salted digests in place of values.
  package func countCollisions(
    in table: TableCatalog, under index: TableIndex, lookups: [String: [BlindIndex.Normalization]]
  )
    throws -> Int
  {
    let steps = index.terms.map { term in term.column.flatMap { lookups[$0] } ?? [] }
    let terms = index.terms.enumerated().map { place, term in
      "migrator_digest(\(place), \(comparable(term, hasLookup: term.column.flatMap { lookups[$0] } != nil))) AS t\(place)"
    }
    let names = terms.indices.map { "t\($0)" }
    let query = """
      SELECT count(*) FROM (
        SELECT 1 FROM (
          SELECT \(terms.joined(separator: ", ")) FROM \(table.name.sql)
          WHERE \(SQLText.enclose(index.predicate ?? "1")) LIMIT -1 OFFSET 0)
        WHERE \(names.map { "\($0) IS NOT NULL" }.joined(separator: " AND "))
        GROUP BY \(names.joined(separator: ", ")) HAVING count(*) > 1)
      """
    let digest = try Digest()
    let salt = try RandomBytes.draw(32)
    return try connection.defining("migrator_digest") { place, value in
      try digest.update(salt[...])
      try digest.update(BlindIndex.normalized(value, by: steps[place])[...])
      return try Array(digest.finish().prefix(16))
    } during: {
      defer { connection.cleanUp("PRAGMA temp_store = MEMORY") }
      try connection.execute("PRAGMA temp_store = FILE")
      return try connection.integer(query)
    }
  }

  /// What must be equal for two rows to collide on a term. A blind index ignores a value's type; other terms do not.
  private func comparable(_ term: TableIndex.Term, hasLookup: Bool) -> String {
    if hasLookup, let column = term.column { return SQLText.quote(column) }
    let value = term.needs == nil ? term.sql : "\(term.needs == .trim ? "rtrim" : "lower")(\(term.sql))"
    return "nullif(quote(\(value)), 'NULL')"
  }

  package func rowsObstructing(_ edit: SchemaEdit, in table: TableCatalog, key: WalkKey) throws -> [String] {
    guard edit.isUndo, edit.kind == .allowNull || edit.kind == .dropCheck else { return [] }
    let isInTheWay =
      edit.kind == .dropCheck ? "NOT \(SQLText.enclose(edit.name))" : "\(SQLText.quote(edit.name)) IS NULL"
    let columns = key.names.map(SQLText.quote).joined(separator: ", ")
    return try connection.rows(
      "SELECT \(columns) FROM \(table.name.sql) WHERE \(isInTheWay) LIMIT 5"
    ) {
      RowKey(try key.columns.indices.compactMap($0.value), isSecret: key.isSecret).description
    }
  }
}
