import FieldCrypto
import StoreAPI
import Wording

extension TableDraft {
  func indexHazards(of field: ProtectedField) -> [Hazard] {
    let isStarting = startingFields.contains(field.column)
    let ours = record.listedFields.compactMap(\.indexColumn)
    return caseHazards(of: field)
      + table.indexes.filter { $0.isValid && !ours.contains(where: $0.holds) }.compactMap { index in
        if index.terms.contains(where: { $0.reads.contains(field.column) }) || predicateBreaks(in: index, field) {
          let remedy =
            testsOnlyForEmpty(index, field) && field.keepsEmpty != true
            ? "give the field `empty: keep`, and the condition keeps its meaning" : index.removal
          guard field.twin != nil else { return isStarting ? expression(index, over: field, remedy: remedy) : nil }
          return .warning(
            .twinNotFinal, field.column, .always,
            "is read by the index \(index.name), which will see NULL once it is emptied",
            remedy: "before `finalize`: \(remedy)")
        }
        guard index.covers(field.column) else { return nil }
        if field.twin == nil && keepsEquality(under: index, field) { return nil }
        if !index.isUnique { return field.twin == nil ? plain(index, over: field) : nil }
        guard isStarting || newLookups.contains(field.column) else { return nil }
        return unique(index, over: field)
      }
  }

  /// With a twin, only an index that moves to the blind index has its condition moved too.
  private func predicateBreaks(in index: TableIndex, _ field: ProtectedField) -> Bool {
    guard index.predicateReads.contains(field.column) else { return false }
    let isKept = field.twin == nil || (index.isUnique && index.covers(field.column))
    return !(isKept && field.keepsEmpty == true && testsOnlyForEmpty(index, field))
  }

  private func testsOnlyForEmpty(_ index: TableIndex, _ field: ProtectedField) -> Bool {
    index.testsOnlyForEmpty(field.column, bracketsQuote: table.dialect.bracketsQuote)
  }

  /// Searches of such a column found more than a blind index of its bytes would.
  private func caseHazards(of field: ProtectedField) -> [Hazard] {
    guard table[column: field.column]?.ignoresCase == true, newLookups.contains(field.column),
      field.lookup?.normalize.covers(.casefold) == false,
      !table.indexes.contains(where: { $0.isUnique && $0.covers(field.column) })
    else { return [] }
    return [
      .blocker(
        .lookupNormalization, field.column, .always, "ignores letter case, and its blind index would not",
        remedy: "set `lookup: {normalize: [casefold]}`")
    ]
  }

  /// Equal values of a deterministic field have equal ciphertext.
  private func keepsEquality(under index: TableIndex, _ field: ProtectedField) -> Bool {
    guard let settings = field.library?.settings, settings.isDeterministic else { return false }
    return index.terms.allSatisfy {
      $0.column != field.column || $0.needs == nil || ($0.needs != .trim && settings.downcases)
    }
  }

  private func expression(_ index: TableIndex, over field: ProtectedField, remedy: String) -> Hazard {
    .blocker(
      .expressionIndex, field.column, .inPlace, "is read by an expression or condition of the index \(index.name)",
      remedy: Advice(remedy))
  }

  private func plain(_ index: TableIndex, over field: ProtectedField) -> Hazard {
    .warning(
      .plainIndex, field.column, .always, "is in the index \(index.name), whose searches and order will stop matching",
      remedy:
        "\(field.indexColumn.map { "search by \($0)" } ?? "add `lookup: {}` to the field for equality searches"); then: \(index.removal)"
    )
  }

  private func unique(_ index: TableIndex, over field: ProtectedField) -> Hazard? {
    let needed = index.terms.filter { $0.column == field.column }.compactMap(\.needs)
    let setting = needed.isEmpty ? "{}" : "{normalize: [\(needed.map(\.rawValue).joined(separator: ", "))]}"
    if let own = field.applicationsIndex(in: table)?.column {
      if table.indexes.contains(where: { $0.isUnique && $0.isValid && $0.covers(own) }) { return nil }
      return .warning(
        .uniqueIndex, field.column, .always,
        "is under the unique index \(index.name), and its blind index \(own) is not unique",
        remedy: Advice(table.dialect.uniquenessRemedy(for: [own])))
    }
    guard let lookup = field.lookup else {
      let remedy = "add `lookup: \(setting)` to the field, and its blind index is made unique too"
      return field.twin == nil
        ? .blocker(
          .uniqueIndex, field.column, .always, "is under the unique index \(index.name)", remedy: Advice(remedy))
        : .warning(
          .uniqueIndex, field.column, .always,
          "is under the unique index \(index.name), which checks nothing once the plaintext is emptied",
          remedy: Advice(remedy))
    }
    if index.treatsNullsAsEqual {
      return .blocker(
        .uniqueIndex, field.column, .always,
        "is under the index \(index.name), whose NULLS NOT DISTINCT a half-filled blind index would break",
        remedy: "re-create it without NULLS NOT DISTINCT")
    }
    if field.originalType.sql == "numeric" && field.originalType.encoding == .decimal
      && newLookups.contains(field.column)
    {
      return .blocker(
        .lookupNormalization, field.column, .always,
        "is under the unique index \(index.name), to which 1.5 and 1.50 are one value, and they would be two in its blind index",
        remedy:
          "give the column a scale, as in: ALTER TABLE \(table.name.sql) ALTER COLUMN \(SQLText.quote(field.column)) TYPE numeric(20, 2)"
      )
    }
    if needed.allSatisfy(lookup.normalize.covers) { return nil }
    // An index that a run has begun to fill cannot change its steps.
    if !newLookups.contains(field.column)
      && needed.allSatisfy({ lookup.normalize.covers($0 == .casefold ? .lowercase : $0) })
    {
      return nil
    }
    return .blocker(
      .lookupNormalization, field.column, .always,
      "is under the unique index \(index.name), which finds more values equal than its blind index would",
      remedy: "set `lookup: \(setting)`")
  }
}
