import StoreAPI
import Wording

extension TableDraft {
  /// What the schema still lacks. It is worked out from the catalog, so an interrupted prepare simply goes on.
  package func edits(in catalog: Catalog) throws -> [SchemaEdit] {
    var edits = checkEdits(in: catalog) + merging(record.listedFields.flatMap(columnEdits))
    if let name = record.versionColumn, table[column: name] == nil {
      var edit = SchemaEdit(kind: .versionColumn, name: name)
      edit.grantsOf = record.listedFields.map(\.column)
      edits.append(edit)
    }
    edits += try indexEdits(longestName: catalog.longestName) + record.guardEdits(in: table, for: .unvalidatedRows)
    for index in edits.indices where edits[index].kind != .guard {
      let fields = edits[index].fields.compactMap(field)
      edits[index].conversion = fields.first { $0.revertsToOurs && $0.isConverted != true }?.migration
    }
    return edits.inApplicationOrder
  }

  /// The members of a record share one twin.
  private func merging(_ edits: [SchemaEdit]) -> [SchemaEdit] {
    edits.reduce(into: []) { merged, edit in
      guard let index = merged.firstIndex(where: edit.isSameObject) else { return merged.append(edit) }
      merged[index].fields += edit.fields
    }
  }

  private func columnEdits(for field: ProtectedField) -> [SchemaEdit] {
    var edits = [field.storedColumn, field.indexColumn].compactMap(\.self).compactMap { name -> SchemaEdit? in
      let isBinary = name == field.storedColumn && field.storage == .bytes ? true : nil
      guard let column = table[column: name] else {
        var edit = SchemaEdit(kind: .textColumn, name: name, fields: [field.column], isBinary: isBinary)
        edit.grantsOf = [field.column, field.storedColumn].uniqued()
        return edit
      }
      if name == field.storedColumn ? field.fits(column) : column.holdsAnyText { return nil }
      return SchemaEdit(kind: .widen, name: name, fields: [field.column], type: column.type, isBinary: isBinary)
    }
    if field.twin != nil, table[column: field.column]?.isNullable == false {
      edits.append(SchemaEdit(kind: .allowNull, name: field.column, fields: [field.column]))
    }
    return edits
  }
}
