/// Edits with the SQL that makes them. `plan` prints it, `run` applies it, and `rollback` applies its inverse.
package struct SchemaChange: Sendable {
  package var table: TableName
  package var edits: [SchemaEdit]
  package var statements: [String]
  /// The lock that it takes and for how long, in words.
  package var lock: String
  package var rewritesTable = false
  /// False for what cannot run in a transaction. Such a change must be safe to repeat.
  package var isTransactional = true

  package init(on table: TableName, _ edits: [SchemaEdit], statements: [String], lock: String) {
    self.table = table
    self.edits = edits
    self.statements = statements
    self.lock = lock
  }
}

extension SchemaChange: Encodable {
  private enum CodingKeys: String, CodingKey {
    case statements = "sql"
    case lock, rewritesTable
  }
}
