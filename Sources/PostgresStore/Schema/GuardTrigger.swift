import StoreAPI

/// The triggers of a guard.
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
      RAISE check_violation USING MESSAGE = format('migrator: %s may not be written into %s', \
      coalesce(TG_ARGV[1], 'plaintext'), TG_ARGV[0]); END $$
      """
    // A fence stands in for a lock, which would stop a replica's writes too.
    let fenced = shape.fences == nil ? [] : events
    return [function] + events.map { creation(for: $0, of: shape) }
      + fenced.map { "ALTER TABLE \(table.sql) ENABLE ALWAYS TRIGGER \(name(for: $0))" }
  }

  private func name(for event: String) -> String { SQLText.quote("\(edit.name)_\(event.lowercased())") }

  /// AFTER, so that it judges the row as the application's own triggers have left it.
  private func creation(for event: String, of shape: SchemaEdit.Guard) -> String {
    let tests = SchemaEdit.Guard.Tests(differs: "IS DISTINCT FROM") { value, start, inside in
      "(\(value)::text COLLATE \"C\" LIKE \(SQLText.literal("\(start)%\(inside)%")))"
    }
    let conditions = shape.refusals(ofUpdate: event == "UPDATE", using: tests).map(\.condition)
    let subject =
      "\(table) (\(shape.watchedColumns.joined(separator: ", ")))"
      + (shape.indexes?.isEmpty == false ? ", nor a value without its blind index" : "")
    let arguments = [subject] + (shape.fences == nil ? [] : ["a value of the form that is being removed"])
    return "CREATE TRIGGER \(name(for: event)) AFTER \(event) ON \(table.sql) FOR EACH ROW "
      + "WHEN (\(conditions.isEmpty ? "false" : conditions.joined(separator: " OR "))) "
      + "EXECUTE FUNCTION \(Self.function)(\(arguments.map(SQLText.literal).joined(separator: ", ")))"
  }
}
