import StoreAPI

extension PostgresStore {
  private static let namedRows = 10

  package func rowsObstructing(_ edit: SchemaEdit, in table: TableCatalog, key: WalkKey) throws -> [String] {
    let name = "concat_ws(', ', \(key.names.map { "t.\(SQLText.quote($0))" }.joined(separator: ", ")))"
    let label = key.columns.count > 1 ? "'(' || \(name) || ')'" : name
    let column = "t.\(SQLText.quote(edit.name))"
    if edit.isUndo, edit.kind == .allowNull {
      let rows = try server.run(
        "SELECT \(label) FROM \(table.name.sql) AS t WHERE num_nulls(\(column)) = 1 LIMIT \(Self.namedRows)")
      return (0..<rows.count).compactMap { rows.text($0) }
    }
    guard edit.isUndo, edit.kind == .widen, let type = edit.type else { return [] }
    // A failed cast is caught inside the server, where it would otherwise put the value in the log. One scan settles
    // the usual case; only if that fails is each row tried.
    let block = """
      #variable_conflict use_column
      DECLARE
        migrator_row record;
        migrator_keys text[] := '{}';
        migrator_fit boolean := false;
      BEGIN
        BEGIN
          migrator_fit := NOT EXISTS (SELECT 1 FROM \(table.name.sql) AS t WHERE NOT \(type.fits(type.input(from: edit.text(in: column)))));
        EXCEPTION WHEN OTHERS THEN NULL;
        END;
        FOR migrator_row IN SELECT \(label) AS key, \(column) AS value FROM \(table.name.sql) AS t WHERE NOT migrator_fit LOOP
          BEGIN
            IF NOT \(type.fits(type.input(from: edit.text(in: "migrator_row.value")))) THEN RAISE data_exception; END IF;
          EXCEPTION WHEN OTHERS THEN migrator_keys := migrator_keys || migrator_row.key;
          END;
          EXIT WHEN cardinality(migrator_keys) >= \(Self.namedRows);
        END LOOP;
        PERFORM set_config('migrator.obstructions', migrator_keys::text, true);
      END
      """
    let rows = try server.run([
      Statement("DO \(SQLText.literal(block))"),
      Statement("SELECT unnest(current_setting('migrator.obstructions')::text[])"),
    ])
    return (0..<rows.count).compactMap { rows.text($0) }
  }
}

extension ColumnType {
  /// A test that is false, or fails, if `text` would be cut, rounded or refused on its way into the type, or would lose
  /// a part, as `007` does in a number.
  func fits(_ text: String) -> String {
    let column = Destination.Column(TableColumn(name: "", type: self), keeping: .value)
    guard let keepsValue = column.keeps(text) else { return fitsSize(text) }
    return "(\(fitsSize(text)) AND (\(text) IS NULL OR \(keepsValue)) IS NOT FALSE)"
  }

  private func fitsSize(_ text: String) -> String {
    let loose = "\(text)::\(base)"
    let exact = "\(text)::\(base)::\(sql)"
    if ["name", "\"char\""].contains(base) { return "(\(exact)::text IS NOT DISTINCT FROM \(text))" }
    // Every type that can have a size has equality, which json and some others lack.
    let sized = ["character", "bpchar", "numeric", "time", "interval", "bit", "\"bit\""].contains(where: base.hasPrefix)
    return sized ? "(\(exact)::\(base) IS NOT DISTINCT FROM \(loose))" : "(concat(\(exact)) IS NOT NULL)"
  }
}
