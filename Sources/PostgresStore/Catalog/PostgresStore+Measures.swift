import FieldCrypto
import StoreAPI

extension PostgresStore {
  package func inspect(condition: String, on table: TableCatalog, protecting protected: [TableName: Set<String>]) throws
    -> ConditionVerdict
  {
    let tokens = SQLText.tokens(of: condition)
    var depth = 0
    for token in tokens where depth >= 0 { depth += token.nesting }
    guard depth == 0 else { return .invalid(reason: "its parentheses do not match") }
    do {
      try server.run("SELECT 1 FROM \(table.name.sql) WHERE \(SQLText.enclose(condition)) LIMIT 0")
    } catch let error as StoreError where !error.isTransient {
      // A twin or a version column that the run has yet to add is no mistake in spelling.
      return try protectedColumn(among: protected, readBy: tokens, on: table.name) ?? .invalid(reason: error.message)
    }
    return try protectedColumn(among: protected, readBy: tokens, on: table.name) ?? .valid
  }

  private func protectedColumn(
    among protected: [TableName: Set<String>], readBy condition: [SQLText.Token], on owner: TableName
  ) throws -> ConditionVerdict? {
    for (table, columns) in protected.sorted(by: { $0.key.qualified < $1.key.qualified }) {
      // The state may still tell of a table that is gone.
      guard try server.run([Statement("SELECT to_regclass($1::text) IS NOT NULL", table.sql)]).isTrue else { continue }
      let reader = CodeReader(of: table, columns: columns.sorted(), through: try StoredCode.all(around: table, server))
      if let first = reader.uses(byCondition: condition, on: owner).all.first {
        return .reads(table: table, column: first.column)
      }
    }
    return nil
  }

  package func measure(_ columns: [MeasuredColumn], in table: TableCatalog) throws -> TableMeasure {
    let query = TableMeasure.query(
      columns, in: table.name,
      size: { "octet_length(\(SQLText.quote($0))\(table[column: $0]?.type.base == "bytea" ? "" : "::text"))" },
      startsWith: {
        table[column: $0]?.type.isText == true
          ? "starts_with(\(SQLText.quote($0))::text COLLATE \"C\", \(SQLText.literal($1)))" : "false"
      }, fence: "OFFSET 0")
    let result = try server.run(query)
    return TableMeasure((0..<2 + 3 * columns.count).map { result.integer(0, $0) }, of: columns)
  }

  package func hasRows(in table: TableCatalog, where condition: String) throws -> Bool {
    try server.run("SELECT EXISTS (SELECT 1 FROM \(table.name.sql) WHERE \(condition))", under: .sequential).isTrue
  }

  package func holds(_ condition: String) throws -> Bool { try server.run("SELECT \(condition)").isTrue }

  /// None unless pg_stat_statements is installed and loaded, and only those that this role may see.
  package func recordedQueries() throws -> [String] {
    let installed = "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'pg_stat_statements'"
    let schemas = try server.run(installed)
    guard schemas.count > 0, let schema = schemas.text() else { return [] }
    let query = """
      SELECT query FROM \(schema).pg_stat_statements JOIN pg_database d ON d.oid = dbid
      WHERE datname = current_database() AND position(\(SQLText.literal(Statement.signature)) IN query) = 0
      GROUP BY query ORDER BY sum(calls) DESC, query
      """
    do {
      let rows = try server.run(query)
      return (0..<rows.count).compactMap { rows.text($0) }
    } catch let error as StoreError where !error.isTransient {
      return []
    }
  }

  /// It groups by a hash, since a large sort spills to the server's temporary files.
  package func countCollisions(
    in table: TableCatalog, under index: TableIndex, lookups: [String: [BlindIndex.Normalization]]
  )
    throws -> Int
  {
    if lookups.values.allSatisfy(\.isEmpty) { return 0 }
    let terms = index.terms.map { term in
      guard let column = term.column, let steps = lookups[column] else { return term.sql }
      let normalized = steps.reduce("concat(\(SQLText.quote(column))) COLLATE \"C\"", Self.apply)
      return "sha256(convert_to(\(normalized), getdatabaseencoding()))"
    }
    let tests = index.terms.map { "\($0.sql) IS NOT NULL" } + [index.predicate.map(SQLText.enclose) ?? "true"]
    return try server.run(
      """
      SELECT count(*) FROM (
        SELECT 1 FROM \(table.name.sql) WHERE \(tests.joined(separator: " AND "))
        GROUP BY \(terms.joined(separator: ", ")) HAVING count(*) > 1) AS collisions
      """
    ).integer()
  }

  private static func apply(to text: String, _ step: BlindIndex.Normalization) -> String {
    switch step {
    case .lowercase: "lower(\(text))"
    case .casefold: "(lower((\(text)) COLLATE \"default\") COLLATE \"C\")"
    case .trim: #"btrim(\#(text), E' \t\n\013\f\r')"#
    case .digits: "regexp_replace(\(text), '[^0-9]', '', 'g')"
    }
  }
}
