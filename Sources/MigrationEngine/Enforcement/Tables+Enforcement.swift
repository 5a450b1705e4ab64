import StoreAPI
import Wording

extension Tables {
  /// Gives a table whose rows have passed validation its whole guard. Returns whether a row may have come in between
  /// that validation and the guard.
  func installGuard(on id: Int) throws -> Bool {
    guard let record = state[table: id], let described = catalog.tables[record.name] else { return false }
    let edits = record.guardEdits(in: described, for: .validatedRows)
    try apply(edits, to: record)
    guard let shape = edits.last(where: { !$0.isUndo })?.trigger else { return false }
    return try store.hasRows(in: described, where: shape.mayHaveRefused)
  }

  /// The guard and the indexes that a table had when it was validated, and has no longer.
  package func lostEnforcement(of record: ProtectedTable) -> [Finding] {
    guard record.progress.isValidated, !record.isRollingBack, let table = catalog.tables[record.name] else { return [] }
    let remedy: Advice = "`\(command: .run)` puts it back"
    var findings: [Finding] = []
    if let shape = record.edits.first(where: { $0.kind == .guard })?.trigger,
      !(shape.isStrict ? table.hasWholeGuard : table.hasGuard)
    {
      findings.append(
        Finding(.guardLost, record.name, nil, "has lost its guard, and takes plaintext again", remedy: remedy))
    }
    for field in record.listedFields {
      guard let column = field.indexColumn, table[column: field.storedColumn] != nil else { continue }
      if hasLostUniqueness(field, of: record, in: table) {
        findings.append(
          Finding(
            .indexLost, record.name, field.column, "has no unique index on \(column), so it takes duplicates",
            remedy:
              "\(remedy); if duplicates are wanted, drop the unique index on \(field.column) too, and give \(column) a plain one"
          ))
      } else if !table.canSearch(column) {
        findings.append(
          Finding(.indexLost, record.name, field.column, "has lost the index on \(column)", remedy: remedy))
      }
    }
    return findings
  }

  private func hasLostUniqueness(_ field: ProtectedField, of record: ProtectedTable, in table: TableCatalog) -> Bool {
    let unique = table.indexes.filter { $0.isUnique && $0.isValid }
    for old in unique where old.covers(field.column) && !old.holds(field.indexColumn ?? "") {
      let shape = BlindIndexShape(
        index: SchemaEdit.Index(terms: old.terms.map(\.sql), isUnique: true, predicate: old.predicate),
        fields: [field.column])
      if !unique.contains(where: { shape.isMet(by: $0, of: record) }) { return true }
    }
    return record.expectedUniqueIndexes.contains {
      $0.fields.contains(field.column) && $0.standIn(in: table, of: record) == nil
        && $0.canBeBuilt(in: table, of: record)
    }
  }
}
