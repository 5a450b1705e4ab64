import StoreAPI

/// Finds the materialized views that are computed from a table, through any views and functions.
struct StoredCopies {
  /// A relation or a function.
  private struct Object: Hashable, Decodable {
    var catalog: String
    var id: String
  }

  /// The server records nothing of what a function's text reads, so a function that names an object counts as a reader.
  private static let readers = #"""
    WITH source AS (
      SELECT relname::text AS name FROM pg_class WHERE $1::text = 'pg_class' AND oid = $2::text::oid
      UNION ALL SELECT proname::text FROM pg_proc WHERE $1::text = 'pg_proc' AND oid = $2::text::oid),
    dependents AS (
      SELECT classid, objid FROM pg_depend WHERE refclassid = $1::text::regclass AND refobjid = $2::text::oid)
    SELECT 'pg_class' AS catalog, ev_class::text AS id FROM dependents
    JOIN pg_rewrite r ON classid = 'pg_rewrite'::regclass AND r.oid = objid AND rulename = '_RETURN'
    UNION SELECT 'pg_proc', objid::text FROM dependents WHERE classid = 'pg_proc'::regclass
    UNION SELECT 'pg_proc', p.oid::text FROM pg_proc p JOIN pg_language l ON l.oid = prolang, source
    WHERE p.oid >= 16384 AND lanname NOT IN ('c', 'internal')
      AND prosrc ~* ('(?<!\w)' || regexp_replace(name, '\W', '\\\&', 'g') || '(?!\w)')
    """#

  let server: Server

  /// Each view comes after those that it reads.
  func views(of table: TableName) throws -> [Heap] {
    let query = """
      \(Heap.ancestors)
      SELECT 'pg_class' AS catalog, oid::text AS id FROM (TABLE tree UNION TABLE ancestors) AS family
      """
    var seen = Set<Object>()
    var readersFirst: [Object] = []
    func visit(_ object: Object) throws {
      guard seen.insert(object).inserted else { return }
      try server.fetch(Object.self, Statement(Self.readers, object.catalog, object.id)).forEach(visit)
      readersFirst.append(object)
    }
    try server.fetch(Object.self, Statement(query, table.sql)).forEach(visit)
    return try readersFirst.reversed().filter { $0.catalog == "pg_class" }
      .flatMap { try Heap.fetch(Statement("SELECT $1::text::oid", $0.id), on: server) }.filter(\.isView)
  }
}
