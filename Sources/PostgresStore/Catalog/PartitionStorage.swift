import StoreAPI

/// How a partition stores a column, which a change of type resets.
struct PartitionStorage: Decodable {
  var table: String
  var column: String
  /// Nil where it is both the type's own and the partitioned table's.
  var storage: String?
  var compression: String?

  static func all(of table: TableName, _ server: Server) throws -> [PartitionStorage] {
    let query = """
      \(Relation.tree)
      SELECT a.attrelid::regclass::text AS table, a.attname AS column, \(Attribute.compression(of: "a")) AS compression,
        CASE WHEN a.attstorage <> typstorage OR a.attstorage <> root.attstorage
          THEN \(Attribute.storage("a.attstorage")) END AS storage
      FROM tree JOIN pg_attribute a ON attrelid = tree.oid JOIN pg_type t ON t.oid = atttypid
      JOIN pg_attribute root ON root.attrelid = $1::text::regclass AND root.attname = a.attname
      WHERE a.attnum > 0 AND a.attrelid <> root.attrelid ORDER BY 1, a.attnum
      """
    return try server.fetch(PartitionStorage.self, Statement(query, table.sql))
  }

  /// By which its earlier settings are recorded.
  var name: String { "storage of \(table).\(column)" }

  /// The actions of ALTER TABLE that set it so; empty if it needs none.
  var settings: String { Self.actions(for: column, storage: storage, compression: compression).joined(separator: ", ") }

  static func actions(for column: String, storage: String?, compression: String?) -> [String] {
    [storage.map { "STORAGE \($0)" }, compression.map { "COMPRESSION \($0)" }].compactMap {
      $0.map { "ALTER COLUMN \(SQLText.quote(column)) SET \($0)" }
    }
  }
}
