import StoreAPI
import Wording

extension PostgresStore {
  /// A little under the gigabyte that a value, and the message that carries it, may take.
  private static let longestValue = 1_000_000_000
  /// A page of 8 kB, less its headers, in pointers of 18 bytes.
  private static let widestRow = 445

  private struct Database: Decodable {
    var name: String
    var identity: String
    var mayIdentifyCluster: Bool
    var role: String
    var tables: [TableName]?
    var searchPath: [String]
    var longestName: Int
    var mayKeepState: Bool
    var publishesAllTables: Bool
    var logSegment: Int
  }

  package func catalog() throws -> Catalog {
    let query = """
      SELECT to_json(facts) FROM (SELECT
        quote_ident(current_database()) AS name, quote_ident(current_user) AS role,
        (SELECT format('%I (oid %s)', datname, oid) FROM pg_database WHERE datname = current_database()) AS identity,
        has_function_privilege('pg_control_system()', 'EXECUTE') AS "mayIdentifyCluster",
        current_schemas(false) AS "searchPath", current_setting('max_identifier_length')::int AS "longestName",
        coalesce(has_schema_privilege(to_regnamespace('\(Self.schema)'), 'CREATE'),
          has_database_privilege(current_database(), 'CREATE')) AS "mayKeepState",
        EXISTS (SELECT FROM pg_publication WHERE puballtables) AS "publishesAllTables",
        pg_size_bytes(current_setting('wal_segment_size')) AS "logSegment",
        (SELECT json_agg(json_build_object('schema', nspname, 'name', relname) ORDER BY nspname, relname)
         FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
         WHERE relkind IN ('r', 'p') AND nspname !~ '^pg_' AND nspname NOT IN (\(Self.otherSchemas))
        ) AS tables) AS facts
      """
    let database = try JSONDecoder().decode(Database.self, from: Data((server.run(query).text() ?? "").utf8))
    var catalog = Catalog(
      engine: "postgres", label: try server.connection.label, names: database.tables ?? [],
      snapshotDirectory: "migrator-snapshots")
    catalog.searchPath = database.searchPath
    catalog.longestName = database.longestName
    // Two new servers give their first databases the same oid.
    let cluster =
      database.mayIdentifyCluster
      ? try server.run("SELECT system_identifier::text FROM pg_control_system()").text() : nil
    catalog.identity = database.identity + (cluster.map { " in the cluster \($0)" } ?? "")
    catalog.sharesSnapshotDirectory = true
    catalog.longestValue = Self.longestValue
    catalog.widestRow = Self.widestRow
    catalog.rewriteRate = LockClock.rewriteRate
    catalog.scrubsOnline = try !server.hasWorkers && Repack(on: server) != nil
    catalog.logBytes = 2 * database.logSegment
    if !database.mayKeepState {
      catalog.hazards.append(
        .blocker(
          .missingPrivilege, nil, .alteration, "does not let \(database.role) create the schema that holds our state",
          remedy: "CREATE SCHEMA IF NOT EXISTS \(Self.schema); GRANT ALL ON SCHEMA \(Self.schema) TO \(database.role)"))
    }
    if database.publishesAllTables {
      catalog.hazards.append(
        .warning(
          .replicaIdentity, nil, .alteration, "publishes all its tables, which will include those of our state",
          remedy: "create the schema \(Self.schema) and its tables on each subscriber, or publish tables by name"))
    }
    return catalog
  }

  package func describe(_ name: TableName) throws -> TableCatalog {
    let facts = try TableFacts(name, on: server)
    var table = facts.table
    table.hazards = try facts.hazards(mayActAsReplica: mayActAsReplica)
    table.suspicions = facts.suspicions
    try Shards(of: name, on: server)?.amend(&table)
    table.outlastsLock = lockLimit.map { Double(table.bytes) > $0 * LockClock.sweepRate } ?? false
    return table
  }
}
