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

  /// Notes what the column's NOT NULL is besides that. Before Postgres 18 it is no constraint, and there is nothing.
  static func recordNotNull(in edit: inout SchemaEdit, of table: TableName, _ server: Server) throws {
    struct NotNull: Decodable {
      var name: String
      var options: String
      var comment: String?
    }
    let query = """
      SELECT conname AS name, obj_description(c.oid, 'pg_constraint') AS comment,
        concat(CASE WHEN connoinherit THEN ' NO INHERIT' END, CASE WHEN NOT convalidated THEN ' NOT VALID' END) AS options
      FROM pg_constraint c JOIN pg_attribute ON attrelid = conrelid AND conkey = ARRAY[attnum]
      WHERE conrelid = $1::text::regclass AND contype = 'n' AND attname = $2::text
      """
    guard let found = try server.fetch(NotNull.self, Statement(query, table.sql, edit.name)).first else { return }
    edit.constraintName = found.name
    edit.constraintDetails = SchemaEdit.Check(definition: found.options, comment: found.comment)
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
    let comment = comment(check.comment, on: edit.name)
    let addition = "\(alteration) ADD CONSTRAINT \(name) \(definition)\(isValidatedLater ? " NOT VALID" : "")"
    var change = change([addition, comment, validation], validatingBy: validation)
    change.cleanUp = "\(alteration) DROP CONSTRAINT IF EXISTS \(name)"
    return change
  }

  /// The server reads no row for it where a valid CHECK says the same.
  var notNull: SchemaChange {
    let column = SQLText.quote(edit.name)
    let named = table[column: edit.name]?.isNullable == true ? edit.constraintName : nil
    let options = edit.constraintDetails?.definition ?? ""
    let addition = named.map { "ADD CONSTRAINT \(SQLText.quote($0)) NOT NULL \(column)\(options)" }
    let setting = "\(alteration) \(addition ?? "ALTER COLUMN \(column) SET NOT NULL")"
    let comment = named.flatMap { self.comment(edit.constraintDetails?.comment, on: $0) }
    guard isOnline, !setting.hasSuffix(" NOT VALID") else { return change([setting, comment]) }
    let removal = "\(alteration) DROP CONSTRAINT IF EXISTS migrator_not_null"
    let validation = "\(alteration) VALIDATE CONSTRAINT migrator_not_null"
    let proof = "\(alteration) ADD CONSTRAINT migrator_not_null CHECK (\(column) IS NOT NULL) NOT VALID"
    var change = change([removal, proof, validation, setting, comment, removal], validatingBy: validation)
    change.cleanUp = removal
    return change
  }

  private func comment(_ text: String?, on name: String) -> String? {
    text.map { "COMMENT ON CONSTRAINT \(SQLText.quote(name)) ON \(table.name.sql) IS \(SQLText.literal($0))" }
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
