import StoreAPI
import Wording

extension TableDraft {
  /// Every hazard that the catalog can tell of: the dialect's, and those that both engines share.
  func hazards(in catalog: Catalog) throws -> [Hazard] {
    let edits = try edits(in: catalog)
    let starting = startingFields.compactMap(field)
    let known = table.hazards + table.unpublishedColumns(of: record.listedFields)
    return conflicts + known.compactMap { applicable($0, edits: edits) ?? reminder(of: $0, edits: edits) }
      + missingKey() + widthHazards(in: catalog)
      + starting.flatMap(keyHazards) + versionColumnHazards() + record.listedFields.flatMap(companionHazards)
      + longNames(in: edits, limit: catalog.longestName) + record.listedFields.flatMap(indexHazards)
      + record.listedFields.flatMap(formatHazards) + ownerHazards
      + record.listedFields.flatMap { checksAgainstEmptying($0, in: catalog) }
  }

  func applicable(_ hazard: Hazard, edits: [SchemaEdit]) -> Hazard? {
    hazard.isBlocker && isSpared(by: hazard) ? nil : adapted(hazard, edits: edits)
  }

  /// A blocker that lets a field go on is still worth a warning.
  private func reminder(of hazard: Hazard, edits: [SchemaEdit]) -> Hazard? {
    guard hazard.exemption != nil, var reminder = adapted(hazard, edits: edits) else { return nil }
    reminder.isBlocker = false
    return reminder
  }

  private func isSpared(by hazard: Hazard) -> Bool {
    guard let column = hazard.column else { return hazard.exemption != nil && newFields.isEmpty }
    guard let field = listedField(occupying: column) else { return true }
    if newFields.contains(field.column) { return false }
    let isStarting = startingFields.contains(field.column)
    switch hazard.exemption {
    case nil: return !isStarting
    case .begunFields: return true
    case .fieldsNotHarmedFurther: return !isStarting || column != field.storedColumn
    }
  }

  private func listedField(occupying column: String) -> ProtectedField? {
    record.listedFields.first { $0.columns.contains(column) }
  }

  /// What a hazard comes to under this policy.
  private func adapted(_ hazard: Hazard, edits: [SchemaEdit]) -> Hazard? {
    guard let column = hazard.column else {
      switch hazard.scope {
      case .alteration: return edits.isEmpty ? nil : hazard
      case .addedColumn: return edits.contains { $0.kind == .versionColumn || $0.kind == .textColumn } ? hazard : nil
      case .addedIndex: return edits.contains { $0.kind == .index } ? hazard : nil
      default: return hazard
      }
    }
    guard let field = listedField(occupying: column) else { return nil }
    if hazard.isHarmlessInPlace && field.twin == nil { return nil }
    let becomesText = field.storage == .text || (field.storage == .document && edits.contains { $0.name == column })
    if (hazard.scope == .asText && !becomesText) || (hazard.scope == .asBytes && field.storage != .bytes) { return nil }
    if field.column != column { return hazard.concernsCompanions ? hazard : nil }
    if hazard.scope == .emptied { return field.twin == nil ? nil : hazard }
    // Other libraries fail on an empty string that is bare.
    if hazard.code == .plaintextDefault && field.twin == nil && (field.library == nil || field.keepsEmpty == true)
      && table[column: column]?.defaultsToEmpty == true
    {
      var hazard = hazard
      hazard.remedy = "give the field `empty: keep`, which leaves the empty string as it is"
      return field.keepsEmpty == true ? nil : hazard
    }
    guard field.twin != nil, hazard.isAvoidedByTwin else { return hazard }
    if hazard.code == .plaintextDefault {
      return .warning(
        .plaintextDefault, column, .always,
        "has a default, so a row that sets only \(field.storedColumn) will seem to differ from it, "
          + "and to prefer the plaintext would put the default in its place",
        remedy: "drop the default when the application switches, or have it write NULL there")
    }
    if hazard.scope != .inPlaceOrEmptied || !hazard.isBlocker { return nil }
    return .warning(
      .twinNotFinal, column, .always, "\(hazard.predicate), so `finalize` will refuse to empty it",
      remedy: "before `finalize`: \(hazard.remedy)")
  }

  /// Ciphertext does not compress, so in a wide row each value is moved out of it, and leaves a pointer behind.
  func widthHazards(in catalog: Catalog) -> [Hazard] {
    let ours = Set(record.fields.flatMap(\.columns))
    let others = table.columns.count { !ours.contains($0.name) }
    guard !newFields.isEmpty, ours.count + others / 2 > catalog.widestRow else { return [] }
    return [
      .blocker(
        .valueTooLarge, nil, .always,
        "would have \(ours.count) encrypted columns, and a row has room for about \(catalog.widestRow - others / 2)",
        remedy: "move some of them to a table of their own, or into one JSON column")
    ]
  }

  private func versionColumnHazards() -> [Hazard] {
    guard let name = record.versionColumn else { return [] }
    let isTaken = (record.key + record.fields.flatMap(\.columns)).contains(name)
    let column = table[column: name]
    guard isTaken || column?.holdsIntegers == false || column?.isGenerated == true else { return [] }
    return [
      .blocker(
        .versionColumn, name, .always, "cannot be the version column: it is a key, a field, or not a plain integer",
        remedy: "name another with `version_column:`, or use `version_column: none`")
    ]
  }

  /// A twin or index column must be the field's alone, and able to go back to NULL.
  private func companionHazards(of field: ProtectedField) -> [Hazard] {
    let taken =
      record.key + record.fields.flatMap { $0.member == nil || $0.column == field.column ? $0.columns : [$0.column] }
    return [field.twin, field.indexColumn].compactMap(\.self).compactMap { name in
      if taken.count(where: { SQLText.folded($0) == SQLText.folded(name) }) > 1 {
        return .blocker(
          .columnConflict, field.column, .always, "needs the column \(name), which is a key or serves another field",
          remedy: "give `into:` another name, or rename that column")
      }
      guard table[column: name]?.isNullable == false, startingFields.contains(field.column) else { return nil }
      return .blocker(
        .columnConflict, field.column, .always, "needs the column \(name) to accept NULL",
        remedy: Advice(table.dialect.nullabilityRemedy(for: name)))
    }
  }

  private func longNames(in edits: [SchemaEdit], limit: Int) -> [Hazard] {
    edits.filter { $0.isOfColumn && $0.name.utf8.count > limit }.map {
      .blocker(
        .columnConflict, $0.fields.first, .always, "needs the column \($0.name), whose name is over \(limit) bytes",
        remedy: "choose a shorter name")
    }
  }
}

extension Hazard {
  /// Whether it also stops a twin or an index column. What reads one of those was written for ciphertext.
  fileprivate var concernsCompanions: Bool {
    let onlyReads = code == .checkConstraint || (exemption != nil && scope == .inPlaceOrEmptied)
    return isBlocker && !onlyReads
  }
}
