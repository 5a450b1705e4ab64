import LibraryFormats
import MigrationPolicy
import StoreAPI
import Wording

extension TableDraft {
  static let inexactRemedy: Advice =
    "change those values, or use `format: envelope` and no `record`; if they are empty strings, `empty: keep` leaves them"

  /// Lockbox derives a key from these names. A model's `table_name` has a schema only if the search path does not lead there.
  func libraryRecord(_ settings: LibrarySettings, column: String, context: String?, in catalog: Catalog)
    -> LibraryRecord
  {
    if let context, let dot = context.lastIndex(of: "."), settings.format.twinSuffix != nil {
      return LibraryRecord(
        settings: settings, table: String(context[..<dot]), column: String(context[dot...].dropFirst()))
    }
    let name = catalog.table(named: table.name.name) == table.name ? table.name.name : table.name.qualified
    return LibraryRecord(settings: settings, table: entry.context?.value ?? name, column: column)
  }

  func indexColumn(of field: ProtectedField, in catalog: Catalog) -> String {
    guard case .shared(let suffixes, _, _) = field.library?.settings.format.lookup else {
      return ProtectedField.indexColumn(for: field.column)
    }
    let names = suffixes.map { field.column + $0 }
    return names.first { catalog.column(named: $0, in: table) != nil } ?? names[0]
  }

  func formatHazards(of field: ProtectedField) -> [Hazard] {
    var hazards = libraryLookupHazards(of: field) + conversionHazards(of: field)
    if let settings = field.library?.settings,
      let objection = settings.format.objection(
        to: field.member == nil ? field.form : field.wholeRecord.form, under: settings)
    {
      let hazard = Hazard.blocker(
        .lossyFormat, field.column, .always, objection.predicate, remedy: Advice(objection.remedy))
      if newFields.contains(field.column) { hazards.append(hazard) }
    }
    if field.library?.settings.downcases == true && startingFields.contains(field.column) {
      hazards.append(
        .warning(
          .lossyFormat, field.column, .always,
          "has `downcase`, so it loses its letter case, and a rollback cannot give it back",
          remedy: "leave `downcase` out unless the model has it"))
    }
    if field.isAmbiguous && field.source == nil && !record.hasOneVersion && !newFields.isEmpty {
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

  private func libraryLookupHazards(of field: ProtectedField) -> [Hazard] {
    guard case .shared(let suffixes, let salt, _) = field.library?.settings.format.lookup else { return [] }
    if field.library?.hashesLookup == true {
      guard newLookups.contains(field.column) else { return [] }
      return [
        .warning(
          .lookupNormalization, field.column, .always,
          "is searched by the library's own hash, against which anyone can test a guess unless it is salted",
          remedy: "give the application and migrator the same \(salt)")
      ]
    }
    guard let column = suffixes.map({ field.column + $0 }).first(where: { table[column: $0] != nil }) else { return [] }
    var hazard = Hazard.blocker(
      .uniqueIndex, field.column, .always,
      "is searched by \(column), which would stay empty, so the application would not find its rows",
      remedy: "add `lookup: {}` to the field, with the steps of the hash's `normalize`")
    hazard.isBlocker = field.lookup == nil && startingFields.contains(field.column)
    return [hazard]
  }

  /// The blockers for values that would not come back exactly, which takes a pass over the rows.
  func inexactValues(in tables: Tables) throws -> [Hazard] {
    let fields = startingFields.compactMap(field).filter {
      $0.coding != nil && $0.source == nil && table[column: $0.column] != nil
    }
    guard !fields.isEmpty, let key else { return [] }
    let layout = try TableLayout(fields, of: record, in: table, for: .sampling, key: key)
    let walk = Walk(phase: .compare, layout: layout, mode: .transient, isSilent: true) { _ in ExactnessProbe(layout) }
    let tally = try tables.walker.run(walk)
    return zip(fields, tally.fields).filter { $1[.inexact] > 0 }.map { field, counts in
      let rows = tally.problems.filter { $0.column == field.column }.prefix(5).map(\.row).joined(separator: ", ")
      return .blocker(
        .lossyFormat, field.column, .always,
        "has \(counts[.inexact].counting("value")) that its format could not hold, or not give back exactly, as in row \(rows)",
        remedy: Self.inexactRemedy)
    }
  }
}

extension ProtectedField {
  /// The column in which the application's library keeps a blind index of its own.
  func applicationsIndex(in table: TableCatalog) -> (column: String, backfill: String)? {
    guard lookup == nil, case .applications(let suffix, let backfill) = library?.settings.format.lookup else {
      return nil
    }
    return table[column: column + suffix].map { ($0.name, backfill) }
  }

  /// What its application's model needs.
  package func modelLines(in table: TableName) -> [String] {
    guard let library else { return [] }
    var model = ModelField(name: column, storedColumn: storedColumn, form: form, settings: library.settings)
    model.context = context
    model.indexColumn = library.hashesLookup == true ? indexColumn : nil
    model.blindIndexColumn = library.hashesLookup == true ? nil : indexColumn
    model.normalize = lookup?.normalize ?? []
    if ![table.name, table.qualified].contains(library.table) || library.column != storedColumn {
      model.keyNames = (library.table, library.column)
    }
    return library.settings.format.modelLines(for: model)
  }
}
