import FieldCrypto
import StoreAPI

/// The changes that need `writable_schema`. The caller holds a transaction, and rolls it back on an error.
struct SchemaEditor {
  let table: TableName
  let connection: Connection

  static func dropStatement(for column: String, of table: TableName) -> String {
    "ALTER TABLE \(table.sql) DROP COLUMN \(SQLText.quote(column))"
  }

  /// For a change of the table's text that leaves its stored rows valid.
  func rewrite(_ edit: (TableText) throws -> String) throws {
    let text = try edit(SQLiteTable(table, on: connection).text)
    try withWritableSchema { try store(text) }
  }

  /// On its own, DROP COLUMN fails over any view or trigger that does not compile here, related or not, and rewrites
  /// every "string" in the schema. With a writable schema it checks nothing, so we do, and we put the text back.
  func drop(column: String) throws {
    let described = try SQLiteTable(table, on: connection)
    if let user = try described.users(of: column).first { throw StoreError(.other, "it is used by \(user)") }
    let before = try texts()
    try withWritableSchema {
      try connection.execute(Self.dropStatement(for: column, of: table))
      let restore = try Statement(
        "UPDATE sqlite_schema SET sql = ? WHERE rowid = ?", on: connection, isUTF16: connection.isUTF16())
      for (rowid, text) in try texts() {
        if let original = before[rowid], original != text { try restore.run([original, rowid]) }
      }
      try store(described.text.removing(column))
    }
  }

  private func texts() throws -> [Value: Value] {
    let select = try Statement("SELECT rowid, sql FROM sqlite_schema", on: connection, isUTF16: connection.isUTF16())
    var texts: [Value: Value] = [:]
    for case (let rowid?, let text?) in try select.rows(as: { try ($0.value(0), $0.value(1)) }) { texts[rowid] = text }
    return texts
  }

  private func store(_ text: String) throws {
    try connection.execute("UPDATE sqlite_schema SET sql = ? WHERE type = 'table' AND name = ?", text, table.name)
  }

  private func withWritableSchema(_ body: () throws -> Void) throws {
    do {
      defer { connection.cleanUp("PRAGMA writable_schema = RESET") }
      try connection.execute("PRAGMA writable_schema = ON")
      try body()
      // This tells every other connection to read the schema again.
      try connection.execute("PRAGMA schema_version = \(connection.integer("PRAGMA schema_version") + 1)")
    }
    // Parses the whole schema anew, so that text that SQLite cannot read is never committed.
    try connection.execute("SELECT 1 FROM \(table.sql) LIMIT 0")
  }
}

extension SQLiteTable {
  /// What would break if the column were dropped.
  fileprivate func users(of column: String) throws -> [String] {
    let others = objects.filter { object in
      object.mentions(column)
        && (object.type == "trigger" || (object.type == "view" && columns(readBy: object).contains(column)))
    }
    let isChecked = text.checks.contains { columns(readBy: $0.expression).contains(column) }
    let generated = columnNames.filter { columns(readBy: text.generation(of: $0)).contains(column) }
    return try indexes.filter { $0.uses(column) }.map { "the index \($0.name)" }
      + others.map { "the \($0.type) \($0.name)" } + generated.map { "the generated column \($0)" }
      + (isChecked ? ["a CHECK constraint"] : [])
      + (foreignKeys().contains { $0.column == column } ? ["a foreign key"] : [])
  }
}
