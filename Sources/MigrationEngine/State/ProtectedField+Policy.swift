import FieldCrypto
import MigrationPolicy
import StoreAPI

extension ProtectedField {
  /// What a first run would record of a field, as far as that needs no database. Its plaintext is taken to be bytes.
  package init(_ policy: FieldPolicy, of table: TablePolicy) {
    let written = table.renamedFrom ?? table.name
    let tableContext = table.context?.value ?? String(written.value.split(separator: ".").last ?? "")
    let column = policy.renamedFrom ?? policy.name
    let library = policy.library.map {
      LibraryRecord(settings: $0, table: tableContext, column: (policy.into ?? column).value)
    }
    self.init(
      column: policy.name.value, context: policy.context?.value ?? "\(tableContext).\(column.value)",
      migration: Self.foreignMigration,
      bind: policy.bind, rowKey: [], originalType: ColumnType(sql: "text", base: "text"), library: library,
      paths: policy.paths.isEmpty ? nil : policy.paths.map(\.text), twin: policy.into?.value)
    pad = policy.pad?.size
    keepsEmpty = policy.empty == .keep
    adoptSealing(of: policy, in: tableContext)
  }

  mutating func adoptSealing(of policy: FieldPolicy, in tableContext: String) {
    tier = policy.tier?.description
    member = policy.member.map { Member(name: $0, context: policy.recordContext ?? "\(tableContext).\(storedColumn)") }
  }
}
