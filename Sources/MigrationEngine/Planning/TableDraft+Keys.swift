import MigrationPolicy
import StoreAPI
import Wording

// The key that a table is walked by, and what stands in its way.
extension TableDraft {
  func chooseKey(_ catalog: Catalog) throws(PolicyError) -> WalkKey? {
    guard let written = entry.key else {
      return table.walkKey(preferring: record.key, avoiding: record.rewrittenColumns)
    }
    if let rowid = table.key(on: written.map { SQLText.folded($0.value) }), rowid.isImplicit { return rowid }
    var names: [String] = []
    for name in written { names.append(try catalog.resolve(name, in: table).name) }
    return table.key(on: names)
  }

  func missingKey() -> [Hazard] {
    guard key == nil else { return [] }
    guard let columns = entry.key?.map(\.value) else {
      return [.blocker(.noUsableKey, nil, .always, "has no key to page by", remedy: Advice(table.dialect.keyRemedy))]
    }
    return [
      .blocker(
        .noUsableKey, nil, .always,
        "has no unique index on (\(columns.map(SQLText.quote).joined(separator: ", "))) with NOT NULL columns, "
          + "so rows could be skipped",
        remedy:
          "take `key` out of the policy, or make those columns NOT NULL and: \(table.dialect.uniquenessRemedy(for: columns))"
      )
    ]
  }

  func keyHazards(of field: ProtectedField) -> [Hazard] {
    var hazards: [Hazard] = []
    let bound = record.fields.first {
      $0.bind == .row && $0.rowKey.contains(field.column) && !newFields.contains($0.column)
    }
    if let bound {
      hazards.append(
        .blocker(
          .keyColumn, field.column, .always, "is part of the key that \(bound.column) is bound to",
          remedy: "take the column out of the policy, or first roll back \(bound.column)"))
    } else if entry.key != nil && record.key.contains(field.column) {
      hazards.append(
        .blocker(
          .keyColumn, field.column, .always, "is part of the policy's `key`", remedy: "take `key` out of the policy"))
    }
    if field.bind == .row, key?.isImplicit == true {
      hazards.append(
        .blocker(
          .noUsableKey, field.column, .always, "cannot be bound to its row, which has no key that lasts",
          remedy: "use `bind: column`, or: \(table.dialect.keyRemedy)"))
    }
    return hazards
  }
}
