import FieldCrypto
import StoreAPI

extension SQLiteStore: OwnerKeyStore {
  private static let keyID = "substr(CAST(wrapped_dek AS text), 9, 16)"
  private static let columnList = OwnerKeyColumns.all.joined(separator: ", ")

  package func creation(ofOwnerKeys name: TableName, ownerTypes: [ColumnType]) -> SchemaChange {
    let type = ownerTypes.allSatisfy { SQLText.folded($0.sql).contains("int") } ? "integer" : "text"
    let table = """
      CREATE TABLE \(name.sql) (user_id \(type) PRIMARY KEY, wrapped_dek text NOT NULL, kek_kdf text NOT NULL, \
      kdf_salt text NOT NULL, kdf_params text NOT NULL, scheme_version integer NOT NULL, created_at text NOT NULL, \
      updated_at text NOT NULL) WITHOUT ROWID
      """
    let index = "CREATE INDEX user_keys_dek ON \(name.sql) (\(Self.keyID))"
    return SchemaChange(on: name, [], statements: [table, index], lock: "the write lock, for an instant")
  }

  package var foreignWriteMark: Int? { turns.dataVersion }

  package func ownerKeys(_ query: OwnerKeyQuery, in table: TableCatalog) throws -> [[Value?]] {
    try run("SELECT \(Self.columnList) FROM \(table.name.sql)", where: query)
  }

  package func countOwnerKeys(_ query: OwnerKeyQuery?, in table: TableCatalog) throws -> Int {
    try run("SELECT count(*) FROM \(table.name.sql)", where: query, width: 1).compactMap {
      Int($0[0]?.ownerID.description ?? "")
    }
    .reduce(0, +)
  }

  package func addOwnerKeys(_ rows: [[Value]], to table: TableCatalog) throws -> [Value] {
    // OR ABORT overrides the table's own ON CONFLICT REPLACE.
    let insert = try prepare(
      """
      INSERT OR ABORT INTO \(table.name.sql) (\(Self.columnList)) VALUES (?, ?, ?, ?, ?, ?, ?, ?)
      ON CONFLICT DO NOTHING RETURNING user_id
      """)
    return try connection.transaction(for: .writing) {
      try rows.flatMap { try insert.rows($0) { try $0.value(0) } }.compactMap(\.self)
    }
  }

  package func removeOwnerKeys(_ query: OwnerKeyQuery, from table: TableCatalog) throws {
    try transaction { _ = try run("DELETE FROM \(table.name.sql)", where: query) }
  }

  private func run(_ sql: String, where query: OwnerKeyQuery?, width: Int = OwnerKeyColumns.all.count) throws
    -> [[Value?]]
  {
    let (condition, arguments): (String, [[Value]]) =
      switch query {
      case nil: ("true", [[]])
      case .owners(let owners): ("user_id IN (?, ?, ?)", owners.map(Value.spellings))
      case .key(let id): ("\(Self.keyID) = ?", [[Value(text: id.description)]])
      case .mentioning(let id): ("instr(CAST(wrapped_dek AS text), ?)", [[Value(text: id.description)]])
      case .under(let id):
        (
          "CAST(kek_kdf AS text) = ? AND instr(CAST(kdf_params AS text), ?)",
          [[Value(text: WrappedOwnerKey.keyDerivation), Value(text: id.description)]]
        )
      }
    let statement = try prepare("\(sql) WHERE \(condition)")
    return try connection.transaction(for: .reading) {
      try arguments.flatMap { try statement.rows($0) { row in try (0..<width).map(row.value) } }
    }
  }

  private func prepare(_ sql: String) throws -> Statement {
    try Statement(sql, on: connection, isUTF16: connection.isUTF16())
  }
}

extension Value {
  /// The three values that an owner's id may be stored as, in a column that converts nothing.
  static func spellings(ofOwner id: String) -> [Value] {
    let text = Value(text: id)
    return [text, Int64(id).map(String.init) == id ? Value(.int, text.bytes) : text, Value(ownerID: id, shape: .blob)]
  }
}
