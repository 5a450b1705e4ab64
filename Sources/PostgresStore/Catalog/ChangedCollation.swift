import StoreAPI
import Wording

/// A collation under one of a table's unique indexes, whose library is no longer the one that ordered the index.
struct ChangedCollation: Decodable {
  var name: String
  var indexes: [String]
  /// Rebuilds those indexes, and then records the new version.
  var remedy: String

  static func all(under table: TableName, _ server: Server) throws -> [ChangedCollation] {
    // Before Postgres 15, a database's own collation has no version on record.
    let ofDatabase = """
      UNION ALL
      SELECT 'pg_catalog.default'::regcollation::oid, format('ALTER DATABASE %I REFRESH COLLATION VERSION', datname)
      FROM pg_database WHERE datname = current_database() AND datcollversion IS NOT NULL
        AND datcollversion IS DISTINCT FROM pg_database_collation_actual_version(oid)
      """
    let query = """
      \(Relation.tree), ordered AS MATERIALIZED (
        SELECT DISTINCT indexrelid::regclass::text AS index, id
        FROM tree JOIN pg_index ON indrelid = tree.oid JOIN pg_class c ON c.oid = indexrelid, unnest(indcollation) AS id
        WHERE indisunique AND relkind = 'i'
      ), changed (id, refresh) AS (
        SELECT oid, format('ALTER COLLATION %s REFRESH VERSION', oid::regcollation) FROM pg_collation
        WHERE CASE WHEN oid IN (SELECT id FROM ordered) AND collversion IS NOT NULL
          THEN collversion IS DISTINCT FROM pg_collation_actual_version(oid) END
        \(server.version >= 15 ? ofDatabase : ""))
      SELECT id::regcollation::text AS name, array_agg(index ORDER BY index) AS indexes,
        string_agg(format('REINDEX INDEX %s; ', index), '' ORDER BY index) || refresh AS remedy
      FROM ordered JOIN changed USING (id) GROUP BY id, refresh ORDER BY 1
      """
    return try server.fetch(ChangedCollation.self, Statement(query, table.sql))
  }

  var hazard: Hazard {
    Hazard.blocker(
      .collationChanged, nil, .always,
      "has \(indexes.joined(separator: ", ")) in the order of another version of the collation \(name), "
        + "so rows could be skipped; other indexes under that collation need rebuilding too", remedy: Advice(remedy)
    ).sparing(.begunFields)
  }
}
