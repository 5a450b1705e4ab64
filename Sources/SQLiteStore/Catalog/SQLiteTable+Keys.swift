import StoreAPI
import Wording

extension SQLiteTable {
  func keys() throws -> [WalkKey] {
    var keys = rowidColumn.map { [WalkKey([.init(name: $0)])] } ?? []
    for index in indexes.filter(\.isPrimaryKey) + indexes.filter({ !$0.isPrimaryKey }) {
      guard var key = index.key else { continue }
      key.isScattered = rowidName != nil && rowidColumn == nil
      let nullable = columns.filter { key.names.contains($0.name) && !$0.isNotNull && $0.name != rowidColumn }
      if try nullable.isEmpty || (index.isPrimaryKey && !holdsNull(in: nullable)) { keys.append(key) }
    }
    return keys + (rowidName.map { [WalkKey([.init(name: $0)], isImplicit: true)] } ?? [])
  }

  private func holdsNull(in columns: [Column]) throws -> Bool {
    let tests = columns.map { "\(SQLText.quote($0.name)) IS NULL" }.joined(separator: " OR ")
    return try connection.integer("SELECT 1 FROM \(name.sql) WHERE \(tests) LIMIT 1") == 1
  }

  func keyColumns() -> [Hazard] {
    guard let rowidColumn else { return primaryKey.map { .twinOfKey($0.name, in: "primary key") } }
    return [
      .blocker(
        .keyColumn, rowidColumn, .always, "is the table's rowid, which holds only integers",
        remedy: "re-create \(name) with another primary key, or take the column out of the policy")
    ]
  }

  /// At either end. One that names no parent column refers to the primary key.
  func foreignKeys() throws -> [Hazard] {
    try objects.filter { $0.type == "table" }.flatMap { child in
      try connection.rows(#"SELECT "table", "from", "to" FROM pragma_foreign_key_list(?)"#, child.name) { row in
        let parent = row.text(0)
        let from = row.text(1)
        let to = row.text(2)
        let targets = to.isEmpty ? primaryKey.map(\.name) : [to]
        let ends = (child.belongs(to: name.name) ? [from] : []) + (parent.isSameName(as: name.name) ? targets : [])
        return columnNames.filter { ends.contains(where: $0.isSameName) }.map {
          Hazard.foreignKey(
            $0, named: "from \(child.name).\(from) to \(parent)", removal: "re-create \(child.name) without that key")
        }
      }
      .joined()
    }
  }
}
