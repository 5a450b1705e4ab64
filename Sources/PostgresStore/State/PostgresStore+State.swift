import StoreAPI

extension PostgresStore: StateStore {
  package func mayReadState() throws -> Bool {
    try server.run(
      """
      SELECT NOT EXISTS (
        SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        WHERE nspname = '\(Self.schema)' AND relname = '\(StateTable.meta.rawValue)'
          AND NOT (has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')))
      """
    ).isTrue
  }

  package func obeyRowSecurity() throws {
    let server = try server
    server.obeysRowSecurity = true
  }

  package func hasState() throws -> Bool {
    try server.run(
      """
      SELECT EXISTS (
        SELECT FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
        WHERE nspname = '\(Self.schema)' AND relname = '\(StateTable.meta.rawValue)')
      """
    ).isTrue
  }

  package func createState() throws {
    // A DBA may have made the schema for a role that cannot, and then even IF NOT EXISTS is refused.
    let isMissing = try server.run("SELECT to_regnamespace('\(Self.schema)') IS NULL").isTrue
    let tables = StateTable.allCases.map { "CREATE TABLE \($0.sql) (name text PRIMARY KEY, record text NOT NULL)" }
    try server.run(((isMissing ? ["CREATE SCHEMA \(Self.schema)"] : []) + tables).map { Statement($0) })
    // Default privileges are meant for an application's tables, and on some hosts reach anonymous users.
    let strangers = try server.run(
      """
      SELECT string_agg(DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, ', ')
      FROM pg_class, aclexplode(relacl) WHERE oid = '\(StateTable.meta.sql)'::regclass AND grantee <> relowner
      """)
    guard let roles = strangers.text() else { return }
    try server.run("REVOKE ALL ON \(StateTable.allCases.map(\.sql).joined(separator: ", ")) FROM \(roles)")
  }

  package func dropState() throws {
    try Staging.dropAll(on: server)
    try server.run("DROP TABLE \(StateTable.allCases.map(\.sql).joined(separator: ", "))")
    try server.run("DROP FUNCTION IF EXISTS \(GuardTrigger.function)()")
    let isOursAndEmpty = try server.run(
      """
      SELECT pg_has_role(nspowner, 'USAGE') AND NOT EXISTS (
        SELECT FROM pg_depend WHERE refclassid = 'pg_namespace'::regclass AND refobjid = n.oid AND deptype = 'n')
      FROM pg_namespace n WHERE nspname = '\(Self.schema)'
      """
    ).isTrue
    if isOursAndEmpty { try server.run("DROP SCHEMA \(Self.schema)") }
  }

  package func records(in table: StateTable) throws -> [StateRecord] {
    let result = try server.run("SELECT name, record FROM \(table.sql)")
    return (0..<result.count).map {
      StateRecord(table: table, name: result.text($0, 0) ?? "", json: result.text($0, 1) ?? "")
    }
  }

  package func hasRecord(named name: String, in table: StateTable) throws -> Bool {
    try server.run([Statement("SELECT 1 FROM \(table.sql) WHERE name = $1::text", name)]).count > 0
  }

  package func put(_ record: StateRecord) throws {
    var statement = Statement("")
    statement.sql = statement.storing(record)
    try server.run([statement])
  }

  package func removeRecord(named name: String, from table: StateTable) throws {
    try server.run([Statement("DELETE FROM \(table.sql) WHERE name = $1::text", name)])
  }

  package func transaction<Result>(_ body: () throws -> Result) throws -> Result {
    try claim?.connection.checkAlive()
    let durably = """
      BEGIN ISOLATION LEVEL READ COMMITTED;
      SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'
      """
    return try server.transaction(startingWith: durably, body)
  }

  package func claimRunner() throws -> Bool {
    try FaultInjection.step()
    if claim == nil { claim = try whileServerIsKnown { try RunnerClaim(at: address) } }
    return claim != nil
  }

  package func hasRunner() throws -> Bool { try server.run(RunnerClaim.isHeld).isTrue }
}

extension Statement {
  /// Binds a record, and returns the SQL that stores it if `condition` holds.
  mutating func storing(_ record: StateRecord, if condition: String = "true") -> String {
    """
    INSERT INTO \(record.table.sql) (name, record) SELECT \(bind(record.name)), \(bind(record.json)) WHERE \(condition)
    ON CONFLICT (name) DO UPDATE SET record = excluded.record
    """
  }
}

extension StateTable {
  var sql: String { "\(PostgresStore.schema).\(rawValue)" }
}
