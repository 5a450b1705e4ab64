import StoreAPI

/// Puts a CHECK or a NOT NULL back. On a large table it holds for new rows first, and the old ones are read with no lock.
struct ConstraintReturn {
  private let edit: SchemaEdit
  private let table: TableCatalog
  private let isOnline: Bool
  private let alteration: String

  init(_ edit: SchemaEdit, to table: TableCatalog, isOnline: Bool) {
    self.edit = edit
    self.table = table
    self.isOnline = isOnline
    alteration = "ALTER TABLE \(table.name.sql)"
  }

  /// Nil before Postgres 18.
  static func nameOfNotNull(on column: String, of table: TableName, _ server: Server) throws -> String? {
    let query = """
      SELECT min(conname::text) FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND conkey = ARRAY[attnum]
      WHERE conrelid = $1::text::regclass AND contype = 'n' AND attname = $2::text
      """
    return try server.run([Statement(query, table.sql, column)]).text()
  }

  /// The application's own migrations may have put a CHECK of that name back already.
  var check: SchemaChange {
    let name = SQLText.quote(edit.name)
    guard let check = edit.check else { return change([]) }
    let definition = check.definition.stableWhenReparsed
    let isValidatedLater = isOnline && ![" NOT VALID", " NOT ENFORCED"].contains(where: definition.hasSuffix)
    let validation = isValidatedLater ? "\(alteration) VALIDATE CONSTRAINT \(name)" : nil
    guard !table.checks.contains(where: { $0.name == edit.name }) else {
      return change([validation], validatingBy: validation)
    }
    let comment = check.comment.map { "COMMENT ON CONSTRAINT \(name) ON \(table.name.sql) IS \(SQLText.literal($0))" }
    let addition = "\(alteration) ADD CONSTRAINT \(name) \(definition)\(isValidatedLater ? " NOT VALID" : "")"
    var change = change([addition, comment, validation], validatingBy: validation)
    change.cleanUp = "\(alteration) DROP CONSTRAINT IF EXISTS \(name)"
    return change
  }

  /// The server reads no row for it where a valid CHECK says the same.
  var notNull: SchemaChange {
    let column = SQLText.quote(edit.name)
    let named = table[column: edit.name]?.isNullable == true ? edit.constraintName : nil
    let setting =
      "\(alteration) "
      + (named.map { "ADD CONSTRAINT \(SQLText.quote($0)) NOT NULL \(column)" } ?? "ALTER COLUMN \(column) SET NOT NULL")
    guard isOnline else { return change([setting]) }
    let removal = "\(alteration) DROP CONSTRAINT IF EXISTS migrator_not_null"
    let validation = "\(alteration) VALIDATE CONSTRAINT migrator_not_null"
    let proof = "\(alteration) ADD CONSTRAINT migrator_not_null CHECK (\(column) IS NOT NULL) NOT VALID"
    var change = change([removal, proof, validation, setting, removal], validatingBy: validation)
    change.cleanUp = removal
    return change
  }

  private func change(_ statements: [String?], validatingBy validation: String? = nil) -> SchemaChange {
    var change = SchemaChange(
      on: table.name, [edit], statements: statements.compactMap(\.self),
      lock: isOnline ? PostgresStore.briefLock : "ACCESS EXCLUSIVE, for one scan")
    change.seconds = isOnline ? nil : Double(table.bytes) / LockClock.scanRate
    change.isTransactional = validation == nil
    change.onlineStatements = Set([validation].compactMap(\.self))
    return change
  }
}
