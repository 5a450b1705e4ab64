import LibraryFormats
import StoreAPI
import Wording

/// Holds the key against the ciphertext that a field has before its first run. If none of that opens, the application
/// has another key or another binding, and could not read what the run would seal.
struct KeyCheck {
  let tables: Tables
  let consent: Consent
  let isDryRun: Bool

  /// For the new fields that may hold some.
  func blockers(for planner: Planner, after survey: Survey) throws -> [Finding] {
    try planner.drafts.flatMap { draft in
      let examples = survey.ciphertext[draft.record.name]?.examples ?? [:]
      let hashed = draft.newLookups.filter { draft.field($0)?.library?.hashesLookup == true }
      let fields = (draft.newFields + hashed).uniqued().compactMap(draft.field).filter {
        examples[$0.column] != nil || $0.twin != nil || $0.library != nil || $0.source != nil
      }
      return try blockers(for: fields, of: draft.record, examples: examples)
    }
  }

  func blockers(
    for fields: [ProtectedField], of table: ProtectedTable, examples: [String: StoredCiphertext.Example] = [:]
  ) throws -> [Finding] {
    // A dry run makes up the libraries' keys that it was not given.
    let fields = fields.filter { $0.isUnderMainKey || !isDryRun }
    for wanted in fields.compactMap(\.source?.libraryKey) where isDryRun {
      _ = try tables.vault.libraryKeys.key(wanted)
    }
    guard !fields.isEmpty, !consent.assumesPlaintext,
      case let layout = try tables.layout(fields, of: table, for: .reading),
      !layout.slots.isEmpty
    else { return [] }
    let tally = try tables.walk(layout, in: .compare, mode: .transient, isSilent: true) {
      try Validator(layout, keyring: $0)
    }
    return try zip(layout.slots.map(\.field), tally.fields).compactMap { field, counts in
      if field.source != nil && counts[.inexact] > 0 { return unconvertible(field, in: table.name, tally) }
      if field.source != nil && counts[.alreadyEncrypted] > 0 { return unopenable(field, in: table.name, tally) }
      if let finding = try otherHash(of: field, in: layout.selection.table, counts) { return finding }
      guard counts.total(of: [.sealed, .unconverted, .twinDiffers, .locked, .forgotten]) == 0, !field.hasSourceBeside
      else { return nil }
      if counts[.misplaced] > 0 { return otherBinding(of: field, in: table.name, examples[field.column]) }
      let unopened = counts.total(of: [.foreign, .retiredKey] + (field.hasNoMarker ? [.damaged] : []))
      return unopened == 0 ? nil : otherKey(of: field, in: table.name, values: unopened, examples[field.column])
    }
  }

  private func unconvertible(_ field: ProtectedField, in table: TableName, _ tally: Tally) -> Finding {
    Finding(
      .lossyFormat, table, field.column,
      "has values that its new format could not hold, as in row \(tally.rows(.inexact, in: field))",
      remedy: TableDraft.inexactRemedy)
  }

  private func unopenable(_ field: ProtectedField, in table: TableName, _ tally: Tally) -> Finding {
    Finding(
      .alreadyEncrypted, table, field.column,
      "has ciphertext that `from` does not open, in another format or inside a document, as in row \(tally.rows(.alreadyEncrypted, in: field))",
      remedy: "have the application decrypt those values first; \(option: .assumePlaintext) encrypts them once more")
  }

  /// The application has hashed the values that it sealed, and none of those hashes is ours.
  private func otherHash(of field: ProtectedField, in table: TableCatalog, _ counts: OutcomeCounts) throws -> Finding? {
    guard field.library?.hashesLookup == true, case .shared(_, let salt, _) = field.library?.settings.format.lookup,
      let column = field.indexColumn, table[column: column] != nil, counts[.sealed] > 0,
      counts[.staleIndex] >= counts[.sealed],
      try tables.store.hasRows(in: table, where: "\(SQLText.quote(column)) IS NOT NULL")
    else { return nil }
    return Finding(
      .lookupNormalization, table.name, field.column, "has hashes in \(column) that ours would not match",
      remedy: "give the application's \(salt), and `normalize` its steps; only SHA-256 in hex can be filled")
  }

  private func otherBinding(of field: ProtectedField, in table: TableName, _ example: StoredCiphertext.Example?)
    -> Finding
  {
    let context = example?.context.flatMap { $0 == field.context ? nil : "`context: \($0)`" }
    return Finding(
      .alreadyEncrypted, table, field.storedColumn, "holds ciphertext under this key, all of it bound to another place",
      remedy:
        "give the field \(context ?? "the `context` and the `bind` that it was sealed with"), or `renamed_from` if a run has recorded it"
    )
  }

  private func otherKey(
    of field: ProtectedField, in table: TableName, values: Int, _ example: StoredCiphertext.Example?
  ) -> Finding {
    let source = (field.source ?? field).libraryKey.map { " in " + $0.variables.joined(separator: " and ") } ?? ""
    let named = example?.keyID.map { ", whose id is \($0)" } ?? ""
    return Finding(
      .wrongKey, table, field.storedColumn,
      "holds \(values.counting("encrypted value")), and none opens under the key that was given",
      remedy:
        "give the application's key\(source)\(named); if that key is lost, set those values to NULL; if they only look like ciphertext, add \(option: .assumePlaintext)"
    )
  }
}

extension Tally {
  fileprivate func rows(_ status: ValueStatus, in field: ProtectedField) -> String {
    problems.filter { $0.column == field.column && $0.kind == .status(status) }.prefix(5).map(\.row).joined(
      separator: ", ")
  }
}
