import LibraryFormats
import StoreAPI

extension ProtectedTable {
  /// What a guard is fitted to.
  package enum Guarded {
    /// It gains no test, since the application may not have changed yet. It only loses those that are no longer wanted.
    case unvalidatedRows
    case validatedRows
  }

  var guardName: String { "migrator_guard_\(id)" }

  /// What brings the guard into step with the fields that are staying encrypted.
  package func guardEdits(in table: TableCatalog, for rows: Guarded) -> [SchemaEdit] {
    let installed = edits.first { $0.kind == .guard }
    let standing = table.hasWholeGuard && installed?.trigger?.isStrict == true ? installed?.trigger : nil
    var shape = wantedGuard
    // One of format 1 is made strict as soon as the rows are known to allow it.
    let isUpgrade = installed?.trigger?.isStrict == false && progress.isValidated
    if rows == .unvalidatedRows && !isUpgrade {
      shape = shape.intersection(standing ?? SchemaEdit.Guard())
    }
    let name = guardName
    let wanted = shape.watchedColumns.isEmpty ? nil : SchemaEdit(kind: .guard, name: name, trigger: shape)
    if wanted != nil && wanted == installed && table.hasWholeGuard { return [] }
    // A guard that the state does not know came with a copy of the schema.
    let unknown = table.hasGuard ? SchemaEdit(kind: .guard, name: name, trigger: SchemaEdit.Guard()) : nil
    return [(installed ?? unknown)?.inverse, wanted].compactMap(\.self)
  }

  private var wantedGuard: SchemaEdit.Guard {
    var shape = SchemaEdit.Guard()
    var emptyColumns: [String] = []
    for field in listedFields where isGuarded && !field.isRollingBack {
      let column = field.storedColumn
      if field.prefix != nil {
        if field.condition == nil { shape.columns.append(column) } else { shape.conditionalColumns.append(column) }
        shape.prefixes[column] = field.library?.settings.format.marker
      }
      shape.indexes?[column] = field.indexColumn
      if field.plaintext == .emptied && field.condition == nil { shape.emptiedColumns?.append(field.column) }
      if field.mayStoreEmpty { emptyColumns.append(column) }
    }
    shape.emptyColumns = shape.watchedColumns.filter(emptyColumns.contains)
    return shape
  }
}

extension TableCatalog {
  /// A guard has one trigger for INSERT, and one for UPDATE.
  var hasWholeGuard: Bool { guardTriggers.count >= 2 && guardTriggers.allSatisfy(\.self) }
}

extension ProtectedField {
  /// An empty twin is one that is not filled.
  fileprivate var mayStoreEmpty: Bool {
    keepsEmpty == true || blankTwin != nil || library?.settings.format.leavesEmptyText == true
  }
}
