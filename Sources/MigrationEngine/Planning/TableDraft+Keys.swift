import StoreAPI
import Wording

// The key that a table is walked by, and what stands in its way.
extension TableDraft {
  func chooseKey(_ catalog: Catalog) throws(PolicyError) -> WalkKey? {
    guard let written = entry.key else {
      return table.walkKey(preferring: record.key, avoiding: record.rewrittenColumns) ?? table.keys.first
    }
    if let rowid = table.key(on: written.map { SQLText.folded($0.value) }), rowid.isImplicit { return rowid }
    var names: [String] = []
    for name in written { names.append(try catalog.resolve(name, in: table).name) }
    return table.key(on: names)
  }

  func missingKey() -> [Hazard] {
    guard key == nil else { return [] }
    guard let columns = entry.key?.map(\.value) else {
      return [
        .blocker(
          .noUsableKey, nil, .always, "has no primary key, and no unique index on NOT NULL columns, to page by",
          remedy: Advice(table.dialect.keyRemedy))
      ]
    }
    return [
      .blocker(
        .noUsableKey, nil, .always,
        "has no unique index on (\(columns.map(SQLText.quote).joined(separator: ", "))) with NOT NULL columns, "
          + "so rows could be skipped",
        remedy: (table.keys.isEmpty ? "" : "take `key` out of the policy, or ")
          + "make those columns NOT NULL and: \(table.dialect.uniquenessRemedy(for: columns))")
    ]
  }

  /// How to identify the rows without a field that is part of their key.
  private func otherKeyRemedy(for field: ProtectedField) -> String {
    let omission = "take the column out of the policy"
    if let bound = record.fields.first(where: {
      $0.bind == .row && $0.rowKey.contains(field.column) && !newFields.contains($0.column)
    }) {
      return "\(omission), or first roll back \(bound.column), whose values are bound to that key"
    }
    guard
      let other = table.keys.first(where: {
        record.rewrittenColumns.isDisjoint(with: $0.names) && !$0.names.contains(field.column)
      })
    else {
      let written = entry.key == nil ? "" : " in place of the policy's"
      return "\(omission), or give the table a key that is not sensitive\(written): \(table.dialect.keyRemedy)"
    }
    return "set `key: [\(other.names.joined(separator: ", "))]`, or \(omission)"
  }

  func keyHazards(of field: ProtectedField) -> [Hazard] {
    var hazards: [Hazard] = []
    let bound = record.fields.filter { $0.bind == .row }.flatMap(\.rowKey)
    let isReported = table.hazards.contains { $0.code == .keyColumn && $0.column == field.column }
    if !isReported, (record.key + bound).contains(field.column) {
      hazards.append(
        .blocker(
          .keyColumn, field.column, .always, "is part of the key that identifies the table's rows",
          remedy: Advice(otherKeyRemedy(for: field))))
    }
    if field.bind == .row, key?.isImplicit == true {
      hazards.append(
        .blocker(
          .noUsableKey, field.column, .always, "cannot be bound to its row, since an implicit rowid can change",
          remedy: "use `bind: column`, or give the table a unique key that is never NULL"))
    }
    return hazards
  }
}
