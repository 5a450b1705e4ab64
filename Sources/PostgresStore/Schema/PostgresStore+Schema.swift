import StoreAPI

extension PostgresStore: CatalogStore {
  static let briefLock = "ACCESS EXCLUSIVE, for an instant"

  package func changes(for edits: [SchemaEdit], on table: TableCatalog) throws -> [SchemaChange] {
    try changes(for: edits, on: table, inTransaction: !server.isIdle)
  }

  package func script(for edits: [SchemaEdit], on table: TableCatalog) throws -> [SchemaChange] {
    try changes(for: edits, on: table, inTransaction: true, isScript: true)
  }

  private func changes(for edits: [SchemaEdit], on table: TableCatalog, inTransaction: Bool, isScript: Bool = false)
    throws -> [SchemaChange]
  {
    let edits = edits.inApplicationOrder
    let isOnline = !inTransaction && table.outlastsLock
    return try edits.compactMap { edit in
      let alteration = "ALTER TABLE \(table.name.sql)"
      let name = SQLText.quote(edit.name)
      func change(_ sql: String) -> SchemaChange {
        SchemaChange(on: table.name, [edit], statements: ["\(alteration) \(sql)"], lock: Self.briefLock)
      }
      func addition(of type: String) throws -> SchemaChange {
        var change = change("ADD COLUMN \(name) \(type)")
        change.statements += try ColumnGrant.statements(for: edit, on: table.name, server)
        return change
      }
      switch (edit.kind, edit.isUndo) {
      case (.dropCheck, false): return change("DROP CONSTRAINT \(name)")
      case (.dropCheck, true): return ConstraintReturn(edit, to: table, isOnline: isOnline).check
      case (.widen, _):
        // One statement for them all, so that the table is rewritten once.
        let group = edits.filter { $0.kind == .widen && $0.isUndo == edit.isUndo }
        guard group.first == edit else { return nil }
        return try Retyping(group, on: table.name, server).change(
          of: table.bytes, putsOff: table.outlastsLock && !isScript)
      case (.allowNull, false):
        var change = change("ALTER COLUMN \(name) DROP NOT NULL")
        try ConstraintReturn.recordNotNull(in: &change.edits[0], of: table.name, server)
        return change
      case (.allowNull, true):
        return ConstraintReturn(edit, to: table, isOnline: isOnline).notNull
      case (.versionColumn, false): return try addition(of: "smallint NOT NULL DEFAULT 0")
      case (.textColumn, false): return try addition(of: edit.isBinary == true ? "bytea" : "text")
      case (.versionColumn, true), (.textColumn, true): return change("DROP COLUMN \(name)")
      case (.index, _): return try IndexBuild(edit, on: table, server).change(inTransaction: inTransaction)
      case (.guard, _):
        return SchemaChange(
          on: table.name, [edit], statements: GuardTrigger(edit, on: table.name).statements, lock: Self.briefLock)
      }
    }
  }

  package func apply(_ change: SchemaChange) throws -> [SchemaEdit] {
    guard change.isTransactional else { return try applyOnline(change) }
    let castsPlaintext = change.edits.contains { $0.kind == .widen && $0.isUndo }
    // One at a time, so that each has only the time that the others have left.
    func run() throws { for sql in change.statements { try server.run(castsPlaintext ? Self.quietly(sql) : sql) } }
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
      if edit.name == change.edits[0].name && !change.followUp.isEmpty { edit.followUp = change.followUp }
      return edit
    }
  }

  /// Each waits for older transactions, and holds nobody up while it does.
  package func followUp(_ statements: [String]) throws {
    for statement in statements { try server.runAlone(statement, lockTimeout: "30s") }
  }

  private func applyOnline(_ change: SchemaChange) throws -> [SchemaEdit] {
    func briefly(_ statement: String) throws {
      try server.transaction {
        try lockExclusively(change.table)
        try server.run(statement)
      }
    }
    do {
      for statement in change.statements {
        try change.onlineStatements.contains(statement) ? followUp([statement]) : briefly(statement)
      }
    } catch let error as StoreError where !error.isTransient {
      try change.cleanUp.map(briefly)
      throw error
    }
    return change.edits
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

}
