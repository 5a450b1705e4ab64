import StoreAPI

/// The triggers that reject plaintext written into an encrypted row.
///
/// The tests are in WHEN clauses, which follow a column through a rename and cost next to nothing when they are false.
struct GuardTrigger {
  static let prefix = "migrator_guard_"
  static let function = "\(PostgresStore.schema).reject_plaintext"

  private let edit: SchemaEdit
  private let table: TableName

  init(_ edit: SchemaEdit, on table: TableName) {
    self.edit = edit
    self.table = table
  }

  var statements: [String] {
    let events = ["INSERT", "UPDATE"]
    guard !edit.isUndo, let shape = edit.trigger else {
      return events.map { "DROP TRIGGER IF EXISTS \(name(for: $0)) ON \(table.sql)" }
    }
    let function = """
      CREATE OR REPLACE FUNCTION \(Self.function)() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN \
      RAISE check_violation USING MESSAGE = 'migrator: plaintext may not be written into ' || TG_ARGV[0]; END $$
      """
    let subject = "an encrypted row of \(table) (\((shape.columns + shape.conditionalColumns).joined(separator: ", ")))"
    // AFTER, so that they judge the row as the application's own triggers have left it.
    return [function]
      + zip(events, [insertTests(shape), updateTests(shape)]).filter { !$1.isEmpty }.map { event, tests in
        "CREATE TRIGGER \(name(for: event)) AFTER \(event) ON \(table.sql) FOR EACH ROW "
          + "WHEN (\(tests.joined(separator: " OR "))) EXECUTE FUNCTION \(Self.function)(\(SQLText.literal(subject)))"
      }
  }

  private func name(for event: String) -> String { SQLText.quote("\(edit.name)_\(event.lowercased())") }

  private func insertTests(_ shape: SchemaEdit.Guard) -> [String] {
    guard let version = shape.versionColumn.map(SQLText.quote) else { return [] }
    return shape.columns.map { "(NEW.\(version) = 1 AND NOT \(isSealed("NEW", $0, shape)))" }
  }

  private func updateTests(_ shape: SchemaEdit.Guard) -> [String] {
    (shape.columns + shape.conditionalColumns).map { column in
      let name = SQLText.quote(column)
      let version = shape.columns.contains(column) ? shape.versionColumn.map(SQLText.quote) : nil
      let wasEncrypted = isSealed("OLD", column, shape) + (version.map { " OR 1 IN (OLD.\($0), NEW.\($0))" } ?? "")
      return
        "(NOT \(isSealed("NEW", column, shape)) AND NEW.\(name) IS DISTINCT FROM OLD.\(name) AND (\(wasEncrypted)))"
    }
  }

  /// Whatever the order of an envelope's members, and whatever the spaces between them.
  private func isSealed(_ row: String, _ column: String, _ shape: SchemaEdit.Guard) -> String {
    let pattern = shape.prefixes[column].map { $0 + "%" } ?? "{%\(shape.envelopeMark)%}"
    return "(\(row).\(SQLText.quote(column))::text COLLATE \"C\" LIKE \(SQLText.literal(pattern)))"
  }
}
