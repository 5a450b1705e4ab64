import StoreAPI
import Wording

/// A privilege that a role has on one column.
struct ColumnGrant: Decodable {
  private var column: String
  private var privilege: String
  private var role: String
  private var isGrantable: Bool

  /// The statements that give a new column the grants of those that it serves.
  static func statements(for edit: SchemaEdit, on table: TableName, _ server: Server) throws -> [String] {
    let query = """
      SELECT attname AS column, privilege_type AS privilege, is_grantable,
        CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS role
      FROM pg_attribute, aclexplode(attacl)
      WHERE attrelid = $1::text::regclass AND NOT attisdropped AND privilege_type <> 'REFERENCES' ORDER BY role, privilege
      """
    let grants = try server.fetch(ColumnGrant.self, Statement(query, table.sql))
    return grants.filter { edit.grantsOf?.contains($0.column) == true }.map {
      "GRANT \($0.privilege) (\(SQLText.quote(edit.name))) ON \(table.sql) TO \($0.role)"
        + ($0.isGrantable ? " WITH GRANT OPTION" : "")
    }.uniqued()
  }
}
