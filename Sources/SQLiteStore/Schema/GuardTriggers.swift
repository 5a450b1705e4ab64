import StoreAPI

/// The triggers of a guard. In SQLite, each serves one kind of statement.
struct GuardTriggers {
  let name: String
  let table: TableName
  let shape: SchemaEdit.Guard

  var creation: [String] {
    let watched = (shape.watchedColumns + (shape.indexes ?? [:]).values.sorted()).map(SQLText.quote)
    return [
      trigger(name, on: "UPDATE OF \(watched.joined(separator: ", "))", isUpdate: true),
      trigger(insertName, on: "INSERT", isUpdate: false),
    ]
  }

  var removal: [String] { [name, insertName].map { "DROP TRIGGER IF EXISTS \(SQLText.quote($0))" } }

  private var insertName: String { name + "_insert" }

  /// The application's SQLite may lack the JSON functions.
  private func trigger(_ name: String, on event: String, isUpdate: Bool) -> String {
    let tests = SchemaEdit.Guard.Tests(differs: "IS NOT") { value, start, inside in
      "(\(value) GLOB \(SQLText.literal("\(start)*\(inside)*")))"
    }
    let body = shape.refusals(ofUpdate: isUpdate, using: tests).map {
      "  SELECT RAISE(ABORT, \(SQLText.literal("\(table).\($0.reason)")))\n  WHERE \($0.condition);\n"
    }
    return
      "CREATE TRIGGER \(SQLText.quote(name)) BEFORE \(event) ON \(table.sql) BEGIN\n\(body.isEmpty ? "  SELECT 1;\n" : body.joined())END"
  }
}
