import Testing

struct QueryReviewTests {
  private static let breaking = [
    "SELECT id FROM customers WHERE email = 'hush@example.com'",
    "SELECT c.id FROM customers c WHERE c.name LIKE '%hush%' AND id > 4711",
    "SELECT o.id FROM orders o JOIN customers c ON o.contact = c.name",
    #"SELECT "customers"."id" FROM "customers" ORDER BY "customers"."name" ASC"#,
    "SELECT id, name FROM customers ORDER BY 2", "SELECT name AS n, count(*) FROM customers GROUP BY n",
    #"SELECT id FROM customers WHERE name = "hush""#, "SELECT DISTINCT name FROM customers",
    "SELECT upper(name) FROM customers",
    "UPDATE customers SET name = name || '!' WHERE id = $1", "UPDATE customers SET name = $1 WHERE name = $2",
    "DELETE FROM orders WHERE contact IN (SELECT name FROM customers)",
    "INSERT INTO customers (id, name) VALUES ($1, $2) ON CONFLICT (name) DO NOTHING",
  ]
  private static let harmless = [
    "SELECT name, c.email AS address FROM customers c WHERE id = $1 ORDER BY id", "SELECT * FROM customers",
    "SELECT count(name) FROM customers WHERE name IS NOT NULL", "UPDATE customers SET name = $1 WHERE id = $2",
    "INSERT INTO customers (id, name) VALUES ($1, $2) RETURNING name", "SELECT id FROM orders WHERE name = $1",
    "SELECT id FROM customers WHERE email_bidx = $1 OR email = $2",
  ]

  private func workspace(_ engine: Engine, on server: PostgresServer? = nil) throws -> Workspace {
    try Workspace(
      engine, Fixture.customers() + "CREATE TABLE orders (id integer PRIMARY KEY, contact text, name text);",
      policy: "customers: {fields: [name, email: {lookup: {}}]}", on: server)
  }

  private func messages(in plan: Output) -> [String] {
    plan.json["warnings"].items.filter { $0["code"] == "query_reads_field" }.map { $0["message"].text }
  }

  @Test(arguments: Engine.allCases, [";\n", "\r\n"])
  func eachStatementThatBreaksIsNamedWithoutItsLiterals(_ engine: Engine, separator: String) throws {
    let app = try workspace(engine)
    try app.folder.write("\u{FEFF}" + (Self.breaking + Self.harmless).joined(separator: separator), to: "queries.sql")
    let found = try messages(in: app.migrator("plan --queries queries.sql"))
    #expect(
      found.compactMap { $0.firstMatch(of: /line (\d+)/).flatMap { Int($0.1) } } == Array(1...Self.breaking.count))
    #expect(found.dropFirst().first?.hasSuffix("WHERE c.name LIKE ? AND id > ?") == true)
  }

  @Test func aFileWithNoStatementIsRefused() throws {
    let app = try workspace(.sqlite)
    try app.folder.write("nothing here", to: "queries.sql")
    try app.migrator("plan --queries queries.sql", exits: 2, saying: "no SQL statement")
    try app.folder.write(#"SELECT 1; SELECT id FROM customers WHERE name = 'O\'hush hush';"#, to: "queries.sql")
    try app.migrator("plan --queries queries.sql", exits: 2, saying: "do not match")
    try app.migrator("plan --queries missing.sql", exits: 2, saying: "cannot read")
  }

  @Test func theServersStatisticsAreReadAndOurOwnStatementsLeftOut() throws {
    let app = try workspace(.postgres, on: PostgresServer(settings: ["shared_preload_libraries=pg_stat_statements"]))
    try app.execute("CREATE EXTENSION pg_stat_statements")
    try app.execute("SELECT id FROM customers WHERE name LIKE 'hush%'")
    try app.migrator("run --dry-run")
    #expect(
      try messages(in: app.migrator("plan")) == [
        "customers.name filters or joins a statement in pg_stat_statements: SELECT id FROM customers WHERE name LIKE $1"
      ])
  }

  @Test func preparedStatementsAndStrictReadersAreWarnedOf() throws {
    let plan = try workspace(.postgres).migrator("plan")
    let stale = plan.json["warnings"].items.filter {
      $0["message"].text.contains("cached plan must not change result type")
    }
    #expect(stale.map { $0["code"].text }.sorted() == ["added_column", "type_changes"])
  }
}
