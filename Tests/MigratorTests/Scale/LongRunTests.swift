import Foundation
import Testing

struct LongRunTests {
  @Test func aRunGoesOnOnAPromotedReplica() throws {
    let primary = try PostgresServer(settings: ["wal_keep_size = 64"])
    let app = try Workspace(.postgres, Fixture.customers(1000), on: primary)
    let replica = try PostgresServer(replicating: primary)
    let both = "host=\(primary.socketFolder),\(replica.socketFolder) dbname=\(app.name) user=postgres"
    let run = try app.start("run --batch-size 20 --max-rate 500", environment: ["MIGRATOR_DATABASE": both])
    try run.awaitEvent("batch") { $0["rows_done"].int >= 200 }
    try primary.crash()
    try run.awaitEvent("throttled") { $0["reason"] == "connection" }
    try replica.promote()
    #expect(try run.finish().json["counts"]["sealed"] == 2000)
    try app.migrator("rollback", environment: ["MIGRATOR_DATABASE": both])
    let promoted = try PostgresConnection(url: replica.url(database: app.name))
    #expect(try promoted.int("SELECT count(*) FROM customers WHERE name = 'hush name ' || id") == 1000)
  }

  @Test func theRolesTimeoutsDoNotEndIt() throws {
    let app = try Workspace(.postgres, Fixture.customers(4))
    for name in try app.lines(
      "SELECT name FROM pg_settings WHERE name IN ('idle_session_timeout', 'transaction_timeout')")
    {
      try app.execute("ALTER DATABASE \(app.name) SET \(name) = '400ms'")
    }
    #expect(
      try app.migrator("run --batch-size 2 --max-rate 2").events("throttled").allSatisfy { $0["reason"] == "rate" })
  }

  @Test func theUrlsOfOtherToolsLeadToTheDatabase() throws {
    let app = try Workspace(.postgres, "CREATE SCHEMA \"my app\"; SET search_path = \"my app\"; \(Fixture.customers())")
    let prisma = app.location + "&schema=my%20app&connection_limit=1"
    for url in [prisma, prisma.replacing("postgresql://", with: "postgresql+psycopg://")] {
      #expect(try app.migrator("plan", environment: ["MIGRATOR_DATABASE": url]).json["tables"][0]["rows"] == 20)
    }
  }

  @Test func anIndexThatTheRoleMayNotCreateIsABlocker() throws {
    let app = try Workspace(.postgres, policy: "customers: {fields: [email: {lookup: {}}]}", owner: .ordinaryRole)
    try app.connectAsSuperuser().execute(
      "ALTER SCHEMA public OWNER TO postgres; REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    try app.expectBlocked(by: "missing_privilege", saying: "GRANT CREATE ON SCHEMA public")
  }

  @Test func aRowThatWouldNotFitItsPageIsABlocker() throws {
    let names = (1...460).map { "c\($0)" }
    let sql = "CREATE TABLE wide (id integer PRIMARY KEY, \(names.map { $0 + " text" }.joined(separator: ", ")))"
    try Workspace(.postgres, sql, policy: "wide: {fields: [\(names.joined(separator: ", "))]}").expectBlocked(
      by: "value_too_large", saying: "460")
  }

  @Test func aValueThatMemoryCannotHoldIsABlocker() throws {
    let app = try Workspace(.sqlite, Fixture.customers(1) + "UPDATE customers SET name = hex(zeroblob(30000000))")
    try app.migrator("run", exits: 3, saying: "of memory", through: ["prlimit", "--data=400000000"])
  }

  @Test func whatANewerSQLiteWritesIsReadOrNamed() throws {
    let app = try Workspace(
      .sqlite, Fixture.customers(1) + "UPDATE customers SET name = x'4c17611331'",
      policy: "customers: {fields: [name: {paths: [$.a]}]}")
    try app.expectBlocked(by: "lossy_format", saying: "JSONB")
    let dump =
      #"CREATE TABLE customers (name text CHECK (name = 'a\' || char(10))); INSERT INTO customers VALUES (unistr('a\\\u000a'));"#
    try app.folder.write(dump + "CREATE TABLE t (v text);", to: "dump.sql")
    try app.setPolicy("t: {fields: [v]}")
    try app.migrator("plan --database dump.sql")
    try app.execute("PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = sql || ' FUTURE SYNTAX'")
    try app.migrator("plan", exits: 2, saying: "does not know")
  }
}
