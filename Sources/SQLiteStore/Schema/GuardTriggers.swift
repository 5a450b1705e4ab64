import StoreAPI

/// The triggers that reject plaintext written into an encrypted row. In SQLite, each serves one kind of statement.
struct GuardTriggers {
  let name: String
  let table: TableName
  let shape: SchemaEdit.Guard

  var creation: [String] {
    let watched = (shape.columns + shape.conditionalColumns + [shape.versionColumn].compactMap(\.self)).map(
      SQLText.quote)
    // Plaintext that was in an encrypted row already, as in a field that is new to the policy, may stay as it is.
    let updates =
      shape.columns.map { rejection(of: $0, when: [isChanged($0)]) }
      + shape.conditionalColumns.map { rejection(of: $0, when: [isSealed("OLD", $0)]) }
    let inserts = shape.columns.map { rejection(of: $0, when: []) }
    return [trigger(name, on: "UPDATE OF \(watched.joined(separator: ", "))", updates)]
      + (inserts.isEmpty ? [] : [trigger(insertName, on: "INSERT", inserts)])
  }

  var removal: [String] { [name, insertName].map { "DROP TRIGGER IF EXISTS \(SQLText.quote($0))" } }

  private var insertName: String { name + "_insert" }

  private func trigger(_ name: String, on event: String, _ body: [String]) -> String {
    let version = shape.versionColumn.map(SQLText.quote)
    let isEncrypted = version.map { " WHEN 1 IN (NEW.\($0)\(name == insertName ? "" : ", OLD.\($0)"))" } ?? ""
    return
      "CREATE TRIGGER \(SQLText.quote(name)) BEFORE \(event) ON \(table.sql)\(isEncrypted) BEGIN\n\(body.joined())END"
  }

  private func rejection(of column: String, when tests: [String]) -> String {
    let new = "NEW.\(SQLText.quote(column))"
    let message = SQLText.literal("\(table).\(column) is encrypted, and takes no plaintext")
    let all = tests + ["\(new) IS NOT NULL", "NOT \(isSealed("NEW", column))"]
    return "  SELECT RAISE(ABORT, \(message))\n  WHERE \(all.joined(separator: " AND "));\n"
  }

  private func isChanged(_ column: String) -> String {
    let names = [column, shape.versionColumn].compactMap(\.self).map(SQLText.quote)
    return "(\(names.map { "NEW.\($0) IS NOT OLD.\($0)" }.joined(separator: " OR ")))"
  }

  /// An application may write the members in any order, and its SQLite may lack the JSON functions.
  private func isSealed(_ row: String, _ column: String) -> String {
    "(\(row).\(SQLText.quote(column)) GLOB \(SQLText.literal((shape.prefixes[column] ?? "{*" + shape.envelopeMark) + "*")))"
  }
}
