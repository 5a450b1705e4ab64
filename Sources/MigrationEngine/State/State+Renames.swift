import MigrationPolicy
import StoreAPI

extension State {
  /// Follows the tables and columns that were renamed since they were recorded. Contexts stay as they are.
  mutating func followRenames(in policy: Policy?, catalog: Catalog) {
    for entry in policy?.tables ?? [] {
      guard let name = catalog.table(named: entry.name.value), let described = catalog.tables[name] else { continue }
      if let written = entry.renamedFrom?.value { followTable(from: written, to: name, catalog) }
      guard let index = tables.firstIndex(where: { $0.name == name }) else { continue }
      tables[index].followPromotions(in: entry, described, catalog)
      tables[index].forgetFieldsRecordedTwice(in: entry, described, catalog)
      tables[index].rename(tables[index].renames(in: entry, described, catalog))
    }
    for index in tables.indices {
      guard let described = catalog.tables[tables[index].name] else { continue }
      tables[index].followKey(in: described)
      tables[index].followDroppedPlaintext(among: described.columns.map(\.name))
    }
  }

  /// For a command that describes no table, and so waits for none.
  mutating func followDroppedPlaintext(in store: any SearchStore) throws {
    guard tables.flatMap(\.fields).contains(where: { $0.twin != nil && $0.plaintext != .dropped }) else { return }
    let stored = try store.storedTables(sparingViewsOf: [])
    for index in tables.indices {
      guard let table = stored.first(where: { $0.root == tables[index].name }) else { continue }
      tables[index].followDroppedPlaintext(among: table.columns.map(\.name))
    }
  }

  private mutating func followTable(from written: String, to name: TableName, _ catalog: Catalog) {
    let isRecorded = tables.contains { $0.name == name }
    let renamed = tables.first { table in
      let isGone = !catalog.names.contains(table.name)
      let names = (isGone || !isRecorded ? [table.name] : []) + (isGone ? table.earlierNames : [])
      return table.name != name && catalog.table(named: written, among: names) != nil
    }
    guard let renamed else { return }
    // A record under the new name comes from a run that took it for another table. The first has the values' context.
    tables.removeAll { $0.name == name }
    update(table: renamed.id) {
      $0.formerNames = ($0.formerNames ?? []) + [$0.name]
      $0.name = name
    }
  }
}

extension ProtectedTable {
  /// Format 1 kept no former names, but a context starts with the first.
  fileprivate var earlierNames: [TableName] {
    (formerNames ?? []) + fields.map { TableName(schema: name.schema, name: String($0.context.prefix { $0 != "." })) }
  }

  /// The field that `renamed_from` means: the one of that name, or one that had it and whose column is gone.
  private func field(renamedFrom written: String?, in table: TableCatalog, _ catalog: Catalog) -> ProtectedField? {
    guard let written else { return nil }
    return fields.first { catalog.sameName($0.column, written) }
      ?? fields.first { field in
        let first = String(field.context.drop { $0 != "." }.dropFirst())
        return table[column: field.column] == nil
          && ((field.formerNames ?? []) + [first]).contains { catalog.sameName($0, written) }
      }
  }

  /// A record under a renamed column's new name comes from a run that took it for another field.
  fileprivate mutating func forgetFieldsRecordedTwice(in entry: TablePolicy, _ table: TableCatalog, _ catalog: Catalog)
  {
    for policy in entry.fields {
      guard let old = field(renamedFrom: policy.renamedFrom?.value, in: table, catalog),
        table[column: old.storedColumn] == nil,
        !catalog.sameName(old.column, policy.name.value)
      else { continue }
      fields.removeAll { catalog.sameName($0.column, policy.name.value) && $0.migration > old.migration }
    }
  }

  /// Applications own their schema, and may drop the plaintext beside a twin themselves. Its bytes stay in the files.
  fileprivate mutating func followDroppedPlaintext(among columns: [String]) {
    for (index, field) in fields.enumerated() where field.plaintext != .dropped {
      guard !columns.contains(field.column), columns.contains(field.storedColumn) else { continue }
      fields[index].plaintext = .dropped
      progress.leaveOldValues()
    }
  }

  fileprivate func renames(in entry: TablePolicy, _ table: TableCatalog, _ catalog: Catalog) -> [String: String] {
    var renames: [String: String] = [:]
    func follow(_ old: String?, to written: String?) {
      guard let old, table[column: old] == nil, let written, let new = catalog.column(named: written, in: table)
      else { return }
      renames[old] = new.name
    }
    follow(ownerColumn, to: entry.keyPer?.value)
    follow(versionColumn, to: entry.versionColumn?.value)
    for policy in entry.fields {
      let current = fields.first { catalog.sameName($0.column, policy.name.value) }
      guard let field = current ?? field(renamedFrom: policy.renamedFrom?.value, in: table, catalog)
      else { continue }
      if current == nil { renames[field.column] = catalog.column(named: policy.name.value, in: table)?.name }
      follow(field.twin, to: policy.into?.value)
      follow(field.indexColumn, to: ProtectedField.indexColumn(for: policy.name.value))
    }
    return renames
  }

  /// A twin that has been renamed into a field of its own, often to its dropped plaintext's name, holds that field now.
  fileprivate mutating func followPromotions(in entry: TablePolicy, _ table: TableCatalog, _ catalog: Catalog) {
    for policy in entry.fields where policy.into == nil {
      guard let old = policy.renamedFrom?.value, let new = catalog.column(named: policy.name.value, in: table)?.name,
        let index = fields.firstIndex(where: { $0.twin.map { catalog.sameName($0, old) } == true }),
        case let field = fields[index], table[column: field.storedColumn] == nil,
        field.column == new || table[column: field.column] == nil
      else { continue }
      edits.removeAll { $0.isOfColumn && [field.column, field.storedColumn].contains($0.name) }
      if field.plaintext != .dropped { progress.leaveOldValues() }
      (fields[index].twin, fields[index].plaintext) = (nil, .kept)
      rename([field.column: new])
    }
  }

  /// A key column needs no `renamed_from`: the best key of the same width is taken, and authentication will tell.
  fileprivate mutating func followKey(in table: TableCatalog) {
    for old in [key] + fields.map(\.rowKey) where old.contains(where: { table[column: $0] == nil }) {
      guard let new = table.keys.first(where: { !$0.isImplicit && $0.columns.count == old.count }) else { continue }
      rename(Dictionary(zip(old, new.names).filter { table[column: $0.0] == nil }) { first, _ in first })
    }
  }

  package mutating func rename(_ renames: [String: String]) {
    func renamed(_ name: String) -> String { renames[name] ?? name }
    key = key.map(renamed)
    ownerColumn = ownerColumn.map(renamed)
    versionColumn = versionColumn.map(renamed)
    for index in fields.indices {
      if case let old = fields[index].column, renamed(old) != old {
        fields[index].formerNames = (fields[index].formerNames ?? []) + [old]
      }
      fields[index].column = renamed(fields[index].column)
      fields[index].twin = fields[index].twin.map(renamed)
      fields[index].indexColumn = fields[index].indexColumn.map(renamed)
      fields[index].rowKey = fields[index].rowKey.map(renamed)
    }
    for index in edits.indices {
      if edits[index].isOfColumn { edits[index].name = renamed(edits[index].name) }
      edits[index].fields = edits[index].fields.map(renamed)
    }
    uniqueIndexes = uniqueIndexes?.map { BlindIndexShape(index: $0.index, fields: $0.fields.map(renamed)) }
  }
}

extension ProtectedField {
  package static func indexColumn(for column: String) -> String { column + "_bidx" }
}
