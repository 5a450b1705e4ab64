import MigrationPolicy
import StoreAPI
import Wording

// What becomes of the CHECKs that name a field.
extension TableDraft {
  func checkEdits(in catalog: Catalog) -> [SchemaEdit] {
    table.checks.filter { isSetAside($0, in: catalog) }.map { check in
      var edit = SchemaEdit(kind: .dropCheck, name: check.name, fields: check.columns)
      edit.check = check.original
      return edit
    }.uniqued()
  }

  /// Those that stay, and that will see the field's ciphertext.
  func checks(over field: ProtectedField, in catalog: Catalog) -> [TableCheck] {
    table.checks.filter { field.twin == nil && $0.valueReads.contains(field.column) && !isSetAside($0, in: catalog) }
  }

  func keptChecks(of field: ProtectedField, in catalog: Catalog) -> [String]? {
    let names = checks(over: field, in: catalog).map(\.name)
    return names.isEmpty ? nil : names
  }

  /// A twin's plaintext ends as NULL, which only a test for NULL can refuse.
  func checksAgainstEmptying(_ field: ProtectedField, in catalog: Catalog) -> [Hazard] {
    table.checks.filter { field.twin != nil && $0.testsForNull(field.column) && !isSetAside($0, in: catalog) }.map {
      .mayRefuseNull(field.column, because: $0.label, removal: "give the field `checks: drop`, or: \($0.removal)")
    }
  }

  private func isSetAside(_ check: TableCheck, in catalog: Catalog) -> Bool {
    record.listedFields.contains { field in
      let columns = field.twin == nil ? check.valueReads : check.columns
      return columns.contains(field.column) && policy(of: field.column, in: catalog)?.checks == .drop
    }
  }
}

extension TableCheck {
  fileprivate func testsForNull(_ column: String) -> Bool { columns.contains(column) && !valueReads.contains(column) }
}
