import MigrationEngine
import StoreAPI
import Wording

extension Catalog {
  /// Where the owners' keys are, or will be.
  func ownerKeysName(in state: State) -> TableName {
    state.ownerKeys?.name ?? table(named: OwnerKeyColumns.table)
      ?? TableName(schema: searchPath.first ?? "public", name: OwnerKeyColumns.table)
  }

  /// What keeps each owner in these tables from having one key.
  func ownerKeyBlockers(for records: [ProtectedTable], in state: State) -> [Finding] {
    guard records.contains(where: \.hasOwners) else { return [] }
    return keyTableBlockers(for: records, in: state) + paddingBlockers(for: records, in: state)
  }

  /// `char(n)` pads an id, so that beside a column of another type or width one owner would be two.
  private func paddingBlockers(for records: [ProtectedTable], in state: State) -> [Finding] {
    guard records.contains(where: { $0.hasOwners && state.protectedTable(named: $0.name)?.hasOwners != true }) else {
      return []
    }
    let others = state.tables.filter { table in !table.fields.isEmpty && !records.contains { $0.name == table.name } }
    var columns = (records + others).compactMap { OwnerColumn($0.ownerColumn, in: tables[$0.name]) }
    // A column that does not pad keeps whatever id it is given.
    if let keys = OwnerColumn("user_id", in: tables[ownerKeysName(in: state)]), keys.pads { columns.append(keys) }
    return columns.filter(\.pads).compactMap { padded in
      guard let other = columns.first(where: { $0.type.sql != padded.type.sql }) else { return nil }
      return Finding(
        .ownerPadded, padded.table, padded.name,
        "pads ids with spaces, unlike \(other.table).\(other.name), so one owner would get two keys",
        remedy: "ALTER TABLE \(padded.table.sql) ALTER COLUMN \(SQLText.quote(padded.name)) TYPE text")
    }
  }

  /// What keeps `user_keys` from holding the keys.
  private func keyTableBlockers(for records: [ProtectedTable], in state: State) -> [Finding] {
    let name = ownerKeysName(in: state)
    func blocker(_ predicate: String, remedy: String) -> [Finding] {
      [Finding(.ownerKeysTable, name, nil, predicate, remedy: Advice(remedy))]
    }
    guard let table = tables[name] else {
      return state.ownerKeys == nil
        ? []
        : blocker("held the owners' keys, and is gone", remedy: "give it its name back, or restore it from a backup")
    }
    if records.contains(where: { $0.name == name }) {
      return blocker("holds the owners' keys, so it cannot be encrypted", remedy: "take it out of the policy")
    }
    if case let missing = OwnerKeyColumns.all.filter({ table[column: $0] == nil }), !missing.isEmpty {
      return [table.lacking(missing)]
    }
    guard table.indexes.contains(where: \.isUniqueOnOwner) || table.key(on: ["user_id"]) != nil else {
      return blocker("could hold two keys for one owner", remedy: "make user_id its primary key")
    }
    return table.hazards.filter(\.blocksTable).map { $0.finding(in: name) }
  }
}

private struct OwnerColumn {
  let table: TableName
  let name: String
  let type: ColumnType
  let pads: Bool

  init?(_ name: String?, in table: TableCatalog?) {
    guard let name, let table, let column = table[column: name] else { return nil }
    self.table = table.name
    self.name = name
    type = column.type
    pads = table.dialect.pads(column.type)
  }
}

extension TableCatalog {
  func lacking(_ columns: [String]) -> Finding {
    Finding(
      .ownerKeysTable, name, nil, "is to hold the owners' keys, but has no \(columns.joined(separator: ", "))",
      remedy: "add those columns, or rename the table")
  }
}

extension TableIndex {
  fileprivate var isUniqueOnOwner: Bool { isUnique && predicate == nil && terms.map(\.column) == ["user_id"] }
}
