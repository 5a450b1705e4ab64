import FieldCrypto
import StoreAPI
import Wording

extension PostgresStore: OwnerKeyStore {
  private static let columnList = OwnerKeyColumns.all.joined(separator: ", ")

  package func creation(ofOwnerKeys name: TableName, ownerTypes: [ColumnType]) -> SchemaChange {
    // The owners' own type, so that a join or a row-level policy needs no cast.
    let otherType = ownerTypes.allSatisfy { $0.base == "uuid" } ? "uuid" : "text"
    let type = ownerTypes.allSatisfy { $0.encoding == .int } ? "bigint" : otherType
    let statements = [
      """
      CREATE TABLE \(name.sql) (user_id \(type) PRIMARY KEY, wrapped_dek text NOT NULL, kek_kdf text NOT NULL, \
      kdf_salt text NOT NULL, kdf_params text NOT NULL, scheme_version integer NOT NULL, \
      created_at timestamptz NOT NULL DEFAULT now(), updated_at timestamptz NOT NULL DEFAULT now())
      """,
      "CREATE INDEX ON \(name.sql) (substr(wrapped_dek, 9, 16))", "ALTER TABLE \(name.sql) ENABLE ROW LEVEL SECURITY",
    ]
    return SchemaChange(on: name, [], statements: statements, lock: "none on an existing table")
  }

  package var foreignWriteMark: Int? { nil }

  package func ownerKeys(_ query: OwnerKeyQuery, in table: TableCatalog) throws -> [[Value?]] {
    cells(of: try run("SELECT \(Self.columnList) FROM \(table.name.sql)", where: query, in: table), types(in: table))
  }

  package func countOwnerKeys(_ query: OwnerKeyQuery?, in table: TableCatalog) throws -> Int {
    try run("SELECT count(*) FROM \(table.name.sql)", where: query, in: table).integer()
  }

  package func addOwnerKeys(_ rows: [[Value]], to table: TableCatalog) throws -> [Value] {
    var insert = Statement("")
    let types = types(in: table)
    let arrays = types.indices.map { column in insert.bind(rows.map { $0[column] }, as: types[column]) }
    insert.sql = """
      INSERT INTO \(table.name.sql) (\(Self.columnList)) SELECT * FROM unnest(\(arrays.joined(separator: ", ")))
      ON CONFLICT (user_id) DO NOTHING RETURNING user_id
      """
    let result = try unheard(on: table) { try server.run((server.isIdle ? [Settings.unhurried] : []) + [insert]) }
    return cells(of: result, [types[0]]).compactMap { $0[0] }
  }

  package func removeOwnerKeys(_ query: OwnerKeyQuery, from table: TableCatalog) throws {
    let cascade =
      "SELECT conname FROM pg_constraint WHERE confrelid = $1::text::regclass AND confdeltype IN ('c', 'n', 'd')"
    if case let found = try server.run([Statement(cascade, table.name.sql)]), found.count > 0 {
      throw StoreError(
        .other, "deleting from \(table.name) would change other rows, through the foreign key \(found.text() ?? "")",
        hint: "drop that constraint, or delete the key's row yourself")
    }
    _ = try unheard(on: table) { try run("DELETE FROM \(table.name.sql)", where: query, in: table) }
  }

  /// An audit trigger would keep a copy of every wrap. The replica role would stop foreign keys from being checked too.
  private func unheard(on table: TableCatalog, _ write: () throws -> QueryResult) throws -> QueryResult {
    let suppression = Suppression(
      of: try Reaction.all(on: table.name, server), on: table.name,
      firing: { $0.firing != .disabled && (!$0.isForUpdate || $0.source.contains(/INSERT|DELETE/)) },
      mayActAsReplica: { false })
    if suppression.isEmpty { return try write() }
    return try server.transaction {
      try server.run(suppression.before)
      let result = try write()
      try server.run(suppression.after)
      return result
    }
  }

  private func run(_ sql: String, where query: OwnerKeyQuery?, in table: TableCatalog) throws -> QueryResult {
    var statement = Statement("")
    func text(_ column: String) -> String {
      table[column: column]?.type.encoding == .blob ? "encode(\(column), 'escape')" : "\(column)::text"
    }
    let condition: String
    switch query {
    case nil:
      condition = "true"
    case .owners(let owners):
      let type = types(in: table)[0]
      condition = "user_id = ANY(\(statement.bind(owners.compactMap(type.value(ofOwner:)), as: type)))"
    case .key(let id):
      let isDocument = table[column: "wrapped_dek"]?.type.encoding == .json
      let keyID = isDocument ? "wrapped_dek ->> 'dek'" : "substr(\(text("wrapped_dek")), 9, 16)"
      condition = "\(keyID) = \(statement.bind(id.description))"
    case .mentioning(let id):
      condition = "strpos(\(text("wrapped_dek")), \(statement.bind(id.description))) > 0"
    case .under(let id):
      condition =
        "\(text("kek_kdf")) = \(statement.bind(WrappedOwnerKey.keyDerivation)) "
        + "AND strpos(\(text("kdf_params")), \(statement.bind(id.description))) > 0"
    }
    statement.sql = "\(sql) WHERE \(condition)"
    // The table may have grown a thousandfold since it was last analyzed.
    return try server.run([statement], under: .paging)
  }

  private func types(in table: TableCatalog) -> [ColumnType] {
    OwnerKeyColumns.all.map { table[column: $0]?.type ?? ColumnType(sql: "text", base: "text") }
  }

  private func cells(of result: QueryResult, _ types: [ColumnType]) -> [[Value?]] {
    (0..<result.count).map { row in
      types.enumerated().map { column, type in
        var bytes: [UInt8] = []
        return result.withBytes(row, column) { type.encoding.decode($0, into: &bytes) }.map { Value($0, bytes[...]) }
      }
    }
  }
}

extension Statement {
  /// Binds an array of values, and returns the expression that stands for it.
  fileprivate mutating func bind(_ values: [Value], as type: ColumnType) -> String {
    var array = TextArray(count: values.count, capacity: 0)
    for value in values { array.append { type.encoding.encode(value, into: &$0) } }
    return "\(bind(array.bytes, as: "text[]"))::\(type.base)[]"
  }
}
