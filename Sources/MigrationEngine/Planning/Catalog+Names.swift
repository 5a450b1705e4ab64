import MigrationPolicy
import StoreAPI
import Wording

extension Catalog {
  /// For one of the whole database's `hazards`.
  package func finding(for hazard: Hazard) -> Finding {
    Finding(hazard.code, "\(label) \(hazard.predicate)", remedy: hazard.remedy)
  }

  func resolve(_ written: Located<String>) throws(PolicyError) -> TableName {
    if let name = table(named: written.value) { return name }
    let elsewhere = names.first { $0.name == written.value }
    var hint = Spelling.hint(for: elsewhere?.description ?? written.value, among: names.map(\.description))
    if names.isEmpty { hint = "it has no tables at all: check \(option: .database)" }
    throw PolicyError("\(label) has no table `\(written.value)`", hint: hint, at: written.location)
  }

  func resolve(_ written: Located<String>, in table: TableCatalog) throws(PolicyError) -> TableColumn {
    if let column = column(named: written.value, in: table) { return column }
    throw PolicyError(
      "\(table.name) has no column `\(written.value)`",
      hint: Spelling.hint(for: written.value, among: table.columns.map(\.name)), at: written.location)
  }

  /// Says so if a recorded field's table or column is not there.
  package func absence(of field: ProtectedField, in table: ProtectedTable) -> Finding? {
    let remedy: Advice =
      "if it was renamed, list it in the policy under its new name with `renamed_from:`; if it was dropped, "
      + "take it out of the policy and: \(command: .rollback, .forgetMissing)"
    guard let described = tables[table.name] else {
      return Finding(.missingObject, table.name, nil, "is recorded as encrypted, but is gone", remedy: remedy)
    }
    // A twin that a run has yet to add is not missing.
    let isAdded = table.edits.contains { $0.name == field.twin } || !table.progress.needsEncrypting
    let needed = [field.plaintext == .dropped ? nil : field.column, isAdded ? field.twin : nil].compactMap(\.self)
    return needed.first { described[column: $0] == nil }.map {
      Finding(.missingObject, table.name, $0, "is recorded as encrypted, but is gone", remedy: remedy)
    }
  }
}

extension TableCatalog {
  /// A subscriber that has a field's plaintext needs what takes its place, or it is left with nothing.
  func unpublishedColumns(of fields: [ProtectedField]) -> [Hazard] {
    columnLists.flatMap { list in
      let published = fields.filter { list.columns.contains($0.column) }
      func missing(of field: ProtectedField) -> [String] { field.columns.filter { !list.columns.contains($0) } }
      let binary = Set(published.filter { $0.storage == .bytes }.map(\.storedColumn))
      // One remedy for them all, since each replaces the whole list.
      let remedy = list.remedy(adding: published.flatMap(missing), binary: binary, to: self)
      return published.filter { !missing(of: $0).isEmpty }.map { field in
        Hazard.blocker(
          .twinNotPublished, field.column, .always,
          "is in the publication \(list.publication), whose column list leaves out "
            + missing(of: field).joined(separator: " and "), remedy: Advice(remedy)
        ).sparing(.begunFields)
      }
    }
  }
}
