import StoreAPI

extension PostgresStore: CatalogStore {
  private static let briefLock = "ACCESS EXCLUSIVE, for an instant"

  package func changes(for edits: [SchemaEdit], on table: TableCatalog) throws -> [SchemaChange] {
    try changes(for: edits, on: table, inTransaction: !server.isIdle)
  }

  package func script(for edits: [SchemaEdit], on table: TableCatalog) throws -> [SchemaChange] {
    try changes(for: edits, on: table, inTransaction: true)
  }

  private func changes(for edits: [SchemaEdit], on table: TableCatalog, inTransaction: Bool) throws -> [SchemaChange] {
    let edits = edits.inApplicationOrder
    return try edits.compactMap { edit in
      let alteration = "ALTER TABLE \(table.name.sql)"
      let name = SQLText.quote(edit.name)
      func change(_ sql: String, lock: String = Self.briefLock) -> SchemaChange {
        SchemaChange(on: table.name, [edit], statements: ["\(alteration) \(sql)"], lock: lock)
      }
      func addition(of type: String) throws -> SchemaChange {
        var change = change("ADD COLUMN \(name) \(type)")
        change.statements += try ColumnGrant.statements(for: edit, on: table.name, server)
        return change
      }
      switch (edit.kind, edit.isUndo) {
      case (.dropCheck, false): return change("DROP CONSTRAINT \(name)")
      case (.dropCheck, true): return restoration(of: edit, on: table)
      case (.widen, _):
        // One statement for them all, so that the table is rewritten once.
        let group = edits.filter { $0.kind == .widen && $0.isUndo == edit.isUndo }
        return group.first == edit ? try Retyping(group, on: table.name, server).change : nil
      case (.allowNull, false): return change("ALTER COLUMN \(name) DROP NOT NULL")
      case (.allowNull, true):
        return change("ALTER COLUMN \(name) SET NOT NULL", lock: "ACCESS EXCLUSIVE, for one scan")
      case (.versionColumn, false): return try addition(of: "smallint NOT NULL DEFAULT 0")
      case (.textColumn, false): return try addition(of: edit.isBinary == true ? "bytea" : "text")
      case (.versionColumn, true), (.textColumn, true): return change("DROP COLUMN \(name)")
      case (.index, _): return try indexChange(edit, on: table, inTransaction: inTransaction)
      case (.guard, _):
        return SchemaChange(
          on: table.name, [edit], statements: GuardTrigger(edit, on: table.name).statements, lock: Self.briefLock)
      }
    }
  }

  package func apply(_ change: SchemaChange) throws -> [SchemaEdit] {
    guard change.isTransactional else {
      // The build waits for older transactions, and holds nobody up while it does.
      for statement in change.statements { try server.runAlone(statement, lockTimeout: "30s") }
      return change.edits
    }
    let castsPlaintext = change.edits.contains { $0.kind == .widen && $0.isUndo }
    func run() throws { try server.run(change.statements.map { Statement(castsPlaintext ? Self.quietly($0) : $0) }) }
    guard change.edits.contains(where: { $0.kind == .widen }) else {
      try run()
      return change.edits
    }
    // A prepared statement does not outlive a change of its columns' types.
    try server.connection.forgetPreparedStatements()
    let before = try Retyping(change.edits, on: change.table, server)
    try run()
    let redefinitions = try Retyping(change.edits, on: change.table, server).redefinitions(since: before)
    // The columns of one table may be rolled back together or apart, so each carries the record.
    return change.edits.map { edit in
      var edit = edit
      edit.redefinitions = redefinitions.isEmpty ? nil : redefinitions
      return edit
    }
  }

  /// Two texts may be one value of their type. The server would log that value, in the error's detail.
  private static func quietly(_ statement: String) -> String {
    let block = """
      BEGIN
        EXECUTE \(SQLText.literal(statement));
      EXCEPTION
        WHEN unique_violation OR exclusion_violation THEN RAISE USING ERRCODE = SQLSTATE, MESSAGE = SQLERRM;
        WHEN data_exception THEN RAISE USING ERRCODE = SQLSTATE, MESSAGE = 'a value is not valid for its type';
      END
      """
    return "DO \(SQLText.literal(block))"
  }

  /// The application's own migrations may have put a CHECK of that name back already.
  private func restoration(of edit: SchemaEdit, on table: TableCatalog) -> SchemaChange {
    let name = SQLText.quote(edit.name)
    var statements: [String] = []
    if let check = edit.check, !table.checks.contains(where: { $0.name == edit.name }) {
      statements.append("ALTER TABLE \(table.name.sql) ADD CONSTRAINT \(name) \(check.definition.stableWhenReparsed)")
      if let comment = check.comment {
        statements.append("COMMENT ON CONSTRAINT \(name) ON \(table.name.sql) IS \(SQLText.literal(comment))")
      }
    }
    return SchemaChange(on: table.name, [edit], statements: statements, lock: "ACCESS EXCLUSIVE, for one scan")
  }

  private func indexChange(_ edit: SchemaEdit, on table: TableCatalog, inTransaction: Bool) throws -> SchemaChange {
    let removal = "IF EXISTS \(TableName(schema: table.name.schema, name: edit.name).sql)"
    guard !edit.isUndo, let index = edit.index else {
      return SchemaChange(on: table.name, [edit], statements: ["DROP INDEX \(removal)"], lock: Self.briefLock)
    }
    let isConcurrent = try !inTransaction && !Relation.load(table.name, server).isPartitioned
    let manner = isConcurrent ? "CONCURRENTLY " : ""
    // An interrupted build leaves an invalid index of the same name.
    let isBuilt = table.indexes.contains { $0.name == edit.name && $0.isValid }
    let creation =
      "CREATE \(index.isUnique ? "UNIQUE " : "")INDEX \(manner)IF NOT EXISTS \(SQLText.quote(edit.name)) "
      + "ON \(table.name.sql) (\(index.terms.joined(separator: ", ")))\(index.predicate.map { " WHERE \($0.stableWhenReparsed)" } ?? "")"
    var change = SchemaChange(
      on: table.name, [edit],
      statements: (isConcurrent && !isBuilt ? ["DROP INDEX \(manner)\(removal)"] : []) + [creation],
      lock: isConcurrent ? "none that holds up reads or writes" : "ACCESS EXCLUSIVE, while the index is built")
    change.isTransactional = !isConcurrent
    return change
  }
}
