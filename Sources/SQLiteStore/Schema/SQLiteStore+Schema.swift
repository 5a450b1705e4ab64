import StoreAPI

extension SQLiteStore {
  package func changes(for edits: [SchemaEdit], on table: TableCatalog) throws -> [SchemaChange] {
    try edits.inApplicationOrder.map { try change(for: $0, on: table.name) }
  }

  /// What only `writable_schema` can do is written out, as replacements in the table's text.
  package func script(for edits: [SchemaEdit], on table: TableCatalog) throws -> [SchemaChange] {
    var text = try SQLiteTable(table.name, on: connection).text
    return try changes(for: edits, on: table).map { change in
      guard let edit = change.edits.first, let edited = try text.applying(edit) else { return change }
      let (old, new) = text.difference(to: edited)
      text = TableText(edited)
      var change = change
      change.statements = [
        "PRAGMA writable_schema = ON",
        "UPDATE sqlite_master SET sql = replace(sql, \(SQLText.literal(old)), \(SQLText.literal(new))) "
          + "WHERE type = 'table' AND name = \(SQLText.literal(table.name.name))",
        "PRAGMA writable_schema = RESET",
        // Any change of the schema has the other connections read it again.
        "CREATE TABLE migrator_reload (unused)", "DROP TABLE migrator_reload",
      ]
      return change
    }
  }

  package func apply(_ change: SchemaChange) throws -> [SchemaEdit] {
    let editor = SchemaEditor(table: change.table, connection: connection)
    try transaction {
      for statement in change.statements where change.edits.isEmpty { try connection.execute(statement) }
      for edit in change.edits {
        switch (edit.kind, edit.isUndo) {
        case (.allowNull, _), (.dropCheck, _): try editor.rewrite { try $0.applying(edit) ?? $0.sql }
        case (.versionColumn, true), (.textColumn, true): try editor.drop(column: edit.name)
        default: for statement in try statements(for: edit, on: change.table) { try connection.execute(statement) }
        }
      }
    }
    return change.edits
  }

  private func change(for edit: SchemaEdit, on table: TableName) throws -> SchemaChange {
    let rewrites = edit.isUndo && [.versionColumn, .textColumn].contains(edit.kind)
    let builds = edit.kind == .index && !edit.isUndo
    let duration = rewrites || builds ? "for one pass over the table" : "for an instant"
    var change = SchemaChange(
      on: table, [edit], statements: try statements(for: edit, on: table), lock: "the write lock, \(duration)")
    change.rewritesTable = rewrites
    return change
  }

  private func statements(for edit: SchemaEdit, on table: TableName) throws -> [String] {
    let name = SQLText.quote(edit.name)
    switch (edit.kind, edit.isUndo, edit.index, edit.trigger) {
    case (.versionColumn, false, _, _):
      return ["ALTER TABLE \(table.sql) ADD COLUMN \(name) INTEGER NOT NULL DEFAULT 0"]
    case (.textColumn, false, _, _):
      return ["ALTER TABLE \(table.sql) ADD COLUMN \(name) \(edit.isBinary == true ? "BLOB" : "TEXT")"]
    case (.versionColumn, true, _, _), (.textColumn, true, _, _):
      return [SchemaEditor.dropStatement(for: edit.name, of: table)]
    case (.allowNull, _, _, _):
      // The new text depends on the changes before this one, so it is only described here.
      let text = "/* the same text, with NOT NULL on \(name) \(edit.isUndo ? "put back" : "commented out") */"
      return ["UPDATE sqlite_schema SET sql = \(text) WHERE name = \(SQLText.literal(table.name))"]
    case (.dropCheck, _, _, _):
      let text =
        "/* the same text, with a CHECK on \(edit.fields.joined(separator: ", ")) \(edit.isUndo ? "put back" : "commented out") */"
      return ["UPDATE sqlite_schema SET sql = \(text) WHERE name = \(SQLText.literal(table.name))"]
    case (.index, false, let index?, _):
      let predicate = index.predicate.map { " WHERE \($0)" } ?? ""
      let terms = index.terms.joined(separator: ", ")
      return ["CREATE \(index.isUnique ? "UNIQUE " : "")INDEX \(name) ON \(table.sql) (\(terms))\(predicate)"]
    case (.index, true, _, _):
      return ["DROP INDEX IF EXISTS \(name)"]
    case (.guard, _, _, let shape?):
      let triggers = GuardTriggers(name: edit.name, table: table, shape: shape)
      return edit.isUndo ? triggers.removal : triggers.creation
    default:
      throw StoreError(.other, "SQLite has no change of the kind `\(edit.kind)` for \(table).\(edit.name)")
    }
  }
}

extension TableText {
  /// Nil for an edit that ALTER TABLE can make.
  fileprivate func applying(_ edit: SchemaEdit) throws -> String? {
    switch (edit.kind, edit.isUndo) {
    case (.allowNull, false): allowingNull(in: edit.name)
    case (.allowNull, true): try forbiddingNull(in: edit.name)
    case (.dropCheck, false): settingAside(check: edit.name)
    case (.dropCheck, true): try restoring(check: edit.name)
    default: nil
    }
  }
}
