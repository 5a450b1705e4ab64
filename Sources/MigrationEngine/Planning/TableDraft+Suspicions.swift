import StoreAPI
import Wording

extension TableDraft {
  /// What only the rows can confirm: the dialect's suspicions, and those about columns that we are about to adopt.
  func suspicions(recorded: ProtectedTable?, edits: [SchemaEdit]) -> [Suspicion] {
    let isAdopted = recorded?.versionColumn != record.versionColumn
    return table.suspicions.filter { applicable($0.hazard, edits: edits) != nil } + ownerlessRows
      + (isAdopted ? adoptedVersion : [])
      + newLookups.compactMap(field).flatMap(adoptedIndex) + newFields.compactMap(field).compactMap(binaryDocuments)
  }

  private func binaryDocuments(in field: ProtectedField) -> Suspicion? {
    guard field.paths != nil, let test = table.dialect.isBinaryDocument(field.column) else { return nil }
    let name = SQLText.quote(field.column)
    return Suspicion(
      where: test,
      .blocker(
        .lossyFormat, field.column, .always, "holds JSONB, in which `paths` cannot be followed",
        remedy:
          "take `paths` out; or have the application store text, and: UPDATE \(table.name.sql) SET \(name) = json(\(name))"
      ))
  }

  private var adoptedVersion: [Suspicion] {
    guard let name = record.versionColumn, table[column: name]?.holdsIntegers == true else { return [] }
    let remedy = "name another column with `version_column:`, or use `version_column: none`"
    return [
      Suspicion(
        where: "\(SQLText.quote(name)) NOT IN (0, 1)",
        .blocker(.versionColumn, name, .always, "holds something other than 0 or 1", remedy: Advice(remedy))),
      Suspicion(
        where: "coalesce(\(SQLText.quote(name)), 1) = 1",
        .warning(
          .versionColumn, name, .always, "holds 1 or NULL, which a rollback will turn into 0", remedy: Advice(remedy))),
    ]
  }

  /// Other libraries name their blind indexes as we do, and no snapshot covers that column.
  private func adoptedIndex(of field: ProtectedField) -> [Suspicion] {
    guard let name = field.indexColumn, table[column: name] != nil, field.library?.hashesLookup != true else {
      return []
    }
    let length = "length(CAST(\(SQLText.quote(name)) AS text))"
    let remedy = "rename that column, or empty it once nothing needs it"
    return [
      Suspicion(
        where: "\(length) <> 64",
        .blocker(.columnConflict, name, .always, "holds values that are not our blind indexes", remedy: Advice(remedy))),
      Suspicion(
        where: "\(length) = 64",
        .warning(
          .columnConflict, name, .always, "already holds values, which a run recomputes and a rollback empties",
          remedy: "if another library wrote them: \(remedy)")),
    ]
  }
}
