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
  /// About how long the lock keeps the application out. Nil for an instant, or where nothing is estimated.
  package var seconds: Double?
  /// Of a change that is not transactional: the statements that hold up nobody. Each of the others has a brief lock.
  package var onlineStatements: Set<String> = []
  /// What removes the scaffolding of such a change, if it fails.
  package var cleanUp: String?
  /// What is left for after the lock: each of these holds up nobody, and is safe to repeat.
  package var followUp: [String] = []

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
    case lock, rewritesTable, seconds, followUp
  }
}
