import StoreAPI

/// Judges a trigger that inserts another table's values into a field, as into a history, by how that table is encrypted.
struct FillCheck {
  let drafts: [TableDraft]
  let catalog: Catalog
  let state: State

  /// Nil if the values will open where they land. Any other hazard stays as it is.
  func judge(_ hazard: Hazard, in draft: TableDraft) -> Hazard? {
    guard let source = hazard.source, let field = hazard.column.flatMap(draft.field), field.twin == nil else {
      return hazard
    }
    let record = (drafts.map(\.record) + state.tables).first { $0.name == source.table }
    let origins = (record?.fields ?? []).filter { origin in
      source.column.map { catalog.sameName($0, origin.storedColumn) } ?? true
    }
    guard let origin = origins.first else { return hazard }
    if origins.contains(where: field.opensValues) { return nil }
    return .warning(
      .triggerFillsField, field.column, .always,
      "is filled by a trigger with the ciphertext of \(source.table).\(origin.column), which will not open there",
      remedy: "before its first run, give it that field's settings, and `context: \(origin.context)`")
  }
}

extension ProtectedField {
  fileprivate func opensValues(of other: ProtectedField) -> Bool {
    formatName == other.formatName && bind == other.bind && (bind == .unbound || context == other.context)
  }
}
