import StoreAPI

/// A CHECK, an exclusion, or a foreign key at either of whose ends the table is.
struct Constraint: Decodable {
  enum Kind: String, Decodable {
    case check = "c"
    case exclusion = "x"
    case foreignKey = "f"
  }

  var kind: Kind
  var name: String
  var removal: String
  var definition: String
  /// False for one that a partition has alone, or that the table inherits.
  var isOwn: Bool
  var comment: String?
  /// The condition of a CHECK.
  var expression: String?
  /// The condition of a CHECK that existing rows were never held to.
  var unprovenCheck: String?
  /// Those of this table.
  var columns: [String]?

  /// Opens a query with `family`: a constraint, and those that Postgres derives from it for partitions.
  static func family(of id: String) -> String {
    """
    WITH RECURSIVE family (oid) AS (
      SELECT \(id) UNION ALL SELECT part.oid FROM family JOIN pg_constraint part ON part.conparentid = family.oid)
    """
  }

  static func all(of table: TableName, _ server: Server) throws -> [Constraint] {
    let query = """
      \(Relation.tree)
      SELECT contype AS kind, conname AS name, pg_get_constraintdef(c.oid) AS definition,
        conrelid = $1::text::regclass AND coninhcount = 0 AS is_own, pg_get_expr(conbin, conrelid) AS expression,
        obj_description(c.oid, 'pg_constraint') AS comment,
        CASE WHEN NOT convalidated AND pg_get_constraintdef(c.oid) !~ ' NOT ENFORCED$'
          THEN pg_get_expr(conbin, conrelid) END AS unproven_check,
        format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS removal,
        (SELECT array_agg(attname) FROM pg_attribute WHERE attrelid = tree.oid
         AND ((conrelid = tree.oid AND attnum = ANY (conkey)) OR (confrelid = tree.oid AND attnum = ANY (confkey)))
        ) AS columns
      FROM tree JOIN pg_constraint c ON tree.oid IN (conrelid, confrelid)
      WHERE contype IN ('c', 'x', 'f') AND (conislocal OR tree.oid = $1::text::regclass) ORDER BY removal
      """
    return try server.fetch(Constraint.self, Statement(query, table.sql))
  }

  /// Nil unless it is a CHECK that can be set aside.
  func check(in table: TableCatalog) -> TableCheck? {
    guard kind == .check, isOwn, let expression else { return nil }
    var check = TableCheck(name: name, label: "the constraint \(name)", expression: expression, removal: removal)
    check.columns = table.columns(readBy: expression)
    check.valueReads = table.columns(readBy: expression, valuesOnly: true)
    check.pinnedColumns = check.valueReads.filter { table[column: $0]?.type.needsRewriteToWiden == true }
    // One that is not enforced only has to make sense for the new type.
    if definition.hasSuffix(" NOT ENFORCED") { check.valueReads = check.pinnedColumns }
    check.original = SchemaEdit.Check(definition: definition, comment: comment)
    return check
  }
}
