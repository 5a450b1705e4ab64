import StoreAPI
import Wording

extension TableDraft {
  func formatHazards(of field: ProtectedField) -> [Hazard] {
    var hazards: [Hazard] = []
    if field.library?.settings.downcases == true && startingFields.contains(field.column) {
      hazards.append(
        .warning(
          .lossyFormat, field.column, .always,
          "has `downcase`, so it loses its letter case, and a rollback cannot give it back",
          remedy: "leave `downcase` out unless the model has it"))
    }
    if field.isAmbiguous && !record.hasOneVersion && !newFields.isEmpty {
      let remedy: Advice = "give it `into: \(field.column)_ciphertext`, which keeps the two apart"
      hazards.append(
        .blocker(
          .lossyFormat, field.column, .always,
          "holds blobs, so only the row's version could tell its plaintext from damaged ciphertext, and that takes "
            + "a version column, one migration and one `when` for all the table's fields",
          remedy: newFields.contains(field.column) ? remedy : "roll the table back, and \(remedy)"))
    }
    if entry.isGuarded == true && field.prefix == nil {
      hazards.append(
        .warning(
          .unguardedField, field.column, .always,
          "has a format in which the guard cannot tell plaintext from ciphertext",
          remedy: "have `\(command: .verify)` watch it"))
    }
    return hazards
  }

  /// The blockers for values that would not come back exactly, which takes a pass over the rows.
  func inexactValues(in tables: Tables) throws -> [Hazard] {
    let fields = startingFields.compactMap(field).filter { $0.library != nil && table[column: $0.column] != nil }
    guard !fields.isEmpty, let key else { return [] }
    let layout = try TableLayout(fields, of: record, in: table, for: .snapshot, key: key)
    let walk = Walk(phase: .compare, layout: layout, mode: .transient, isSilent: true) { _ in ExactnessProbe(layout) }
    let tally = try tables.walker.run(walk)
    return zip(fields, tally.fields).filter { $1[.inexact] > 0 }.map { field, counts in
      let rows = tally.problems.filter { $0.column == field.column }.prefix(5).map(\.row).joined(separator: ", ")
      return .blocker(
        .lossyFormat, field.column, .always,
        "has \(counts[.inexact].counting("value")) that its format, which records no type, could not give back exactly, "
          + "as in row \(rows)",
        remedy: "give those values the column's own type, or use `format: envelope`")
    }
  }
}
