import StoreAPI
import Wording

extension TableDraft {
  func indexHazards(of field: ProtectedField) -> [Hazard] {
    let isStarting = startingFields.contains(field.column)
    return table.indexes.filter(\.isValid).compactMap { index in
      if index.predicateReads.contains(field.column) || index.terms.contains(where: { $0.reads.contains(field.column) })
      {
        guard field.twin != nil else { return isStarting ? expression(index, over: field) : nil }
        return .warning(
          .twinNotFinal, field.column, .always,
          "is read by the index \(index.name), which will see NULL once it is emptied",
          remedy: "before `finalize`, replace it: \(index.removal)")
      }
      guard index.covers(field.column) else { return nil }
      if field.twin == nil && keepsEquality(under: index, field) { return nil }
      if !index.isUnique { return field.twin == nil ? plain(index, over: field) : nil }
      guard isStarting || newLookups.contains(field.column) else { return nil }
      return unique(index, over: field)
    }
  }

  /// Equal values of a deterministic field have equal ciphertext.
  private func keepsEquality(under index: TableIndex, _ field: ProtectedField) -> Bool {
    guard let settings = field.library?.settings, settings.isDeterministic else { return false }
    return index.terms.allSatisfy {
      $0.column != field.column || $0.needs == nil || ($0.needs == .lowercase && settings.downcases)
    }
  }

  private func expression(_ index: TableIndex, over field: ProtectedField) -> Hazard {
    .blocker(
      .expressionIndex, field.column, .inPlace, "is read by an expression or condition of the index \(index.name)",
      remedy: Advice(index.removal))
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
    // Digits alone are left of any letter case and any space.
    if needed.allSatisfy(lookup.normalize.contains) || lookup.normalize.contains(.digits) { return nil }
    return .blocker(
      .lookupNormalization, field.column, .always,
      "is under the unique index \(index.name), which finds more values equal than its blind index would",
      remedy: "set `lookup: \(setting)`")
  }
}
