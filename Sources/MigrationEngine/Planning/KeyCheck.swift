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
      let fields = draft.newFields.compactMap(draft.field).filter {
        examples[$0.column] != nil || $0.twin != nil || $0.hasNoMarker
      }
      return try blockers(for: fields, of: draft.record, examples: examples)
    }
  }

  func blockers(
    for fields: [ProtectedField], of table: ProtectedTable, examples: [String: StoredCiphertext.Example] = [:]
  ) throws -> [Finding] {
    // A dry run makes up the libraries' keys that it was not given.
    let fields = fields.filter { $0.isUnderMainKey || !isDryRun }
    guard !fields.isEmpty, !consent.assumesPlaintext,
      case let layout = try tables.layout(fields, of: table, for: .reading),
      !layout.slots.isEmpty
    else { return [] }
    let tally = try tables.walk(layout, in: .compare, mode: .transient, isSilent: true) {
      try Validator(layout, keyring: $0)
    }
    return zip(layout.slots.map(\.field), tally.fields).compactMap { field, counts in
      guard counts.total(of: [.sealed, .twinDiffers, .locked, .forgotten]) == 0 else { return nil }
      if counts[.misplaced] > 0 { return otherBinding(of: field, in: table.name, examples[field.column]) }
      let unopened = counts.total(of: [.foreign, .retiredKey] + (field.hasNoMarker ? [.damaged] : []))
      return unopened == 0 ? nil : otherKey(of: field, in: table.name, values: unopened, examples[field.column])
    }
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
    let source = field.library?.settings.key.map { " in " + $0.variables.joined(separator: " and ") } ?? ""
    let named = example?.keyID.map { ", whose id is \($0)" } ?? ""
    return Finding(
      .wrongKey, table, field.storedColumn,
      "holds \(values.counting("encrypted value")), and none opens under the key that was given",
      remedy: "give the application's key\(source)\(named); if that key is lost, set those values to NULL")
  }
}
