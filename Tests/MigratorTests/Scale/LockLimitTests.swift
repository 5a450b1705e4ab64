import Foundation
import Testing

/// Under this limit, a table of a few thousand rows is one that cannot be read under a lock.
private let limit = "--max-lock 0.3"

struct LockLimitTests {
  private static func people(_ columns: String, _ values: String, rows: Int = 4000) -> String {
    """
    CREATE TABLE people (id integer PRIMARY KEY, \(columns));
    INSERT INTO people SELECT i, \(values) FROM \(Fixture.numbers(rows));
    """
  }

  private func statements(_ output: Output) -> String {
    output.events("schema_changed").flatMap { $0["sql"].items.map(\.text) }.joined(separator: "\n")
  }

  @Test func constraintsComeBackValidatedAfterwards() throws {
    let sql = Self.people(
      "a text NOT NULL, b text CONSTRAINT short CHECK (length(b) < 30)", "'hush a' || i, 'hush b' || i")
    let app = try Workspace(.postgres, sql, policy: "people: {fields: [a: {into: sealed}, b: {checks: drop}]}")
    let before = try app.dump()
    try app.migrator("run")
    let undone = statements(try app.migrator("rollback \(limit)"))
    #expect(
      undone.contains("VALIDATE CONSTRAINT \"short\"") && undone.contains("VALIDATE CONSTRAINT migrator_not_null"))
    try app.expectDump(before)
  }

  @Test(arguments: ["NO INHERIT", "NOT VALID"], ["", limit])
  func aNamedNotNullComesBackWhole(options: String, flags: String) throws {
    let app = try Workspace(.postgres, Self.people("secret text", "'hush ' || i"), policy: Workspace.twinPolicy)
    // Before Postgres 18 a NOT NULL has no name and no options.
    let isNamed = try app.int("SHOW server_version_num") >= 180000
    try app.execute(
      isNamed
        ? "ALTER TABLE people ADD CONSTRAINT n NOT NULL secret \(options); COMMENT ON CONSTRAINT n ON people IS 'why'"
        : "ALTER TABLE people ALTER secret SET NOT NULL")
    let described = """
      SELECT pg_get_constraintdef(oid), obj_description(oid) FROM pg_constraint WHERE conrelid = 'people'::regclass ORDER BY 1
      """
    let before = try (app.dump(), app.lines(described))
    try app.migrator("run")
    try app.migrator("rollback \(flags)")
    try app.expectDump(before.0)
    #expect(try app.lines(described) == before.1)
  }

  @Test func ciphertextCannotSlipInBehindTheLastSweep() throws {
    let app = try Workspace(.postgres, Self.people("secret text", "'hush ' || i"), policy: "people: {fields: [secret]}")
    try app.migrator("run")
    let sealed = try app.text("SELECT secret FROM people WHERE id = 1")
    let rollback = try app.start("rollback \(limit) --max-rate 3000")
    try rollback.awaitEvent("schema_changed")
    #expect(throws: SQLError.self) { try app.execute("UPDATE people SET secret = '\(sealed)' WHERE id = 1") }
    #expect(throws: SQLError.self) {
      try app.execute("SET session_replication_role = replica; UPDATE people SET secret = '\(sealed)' WHERE id = 1")
    }
    try app.execute("UPDATE people SET secret = 'hush anew' WHERE id = 2")
    rollback.process.send(SIGKILL)
    try rollback.finish(exits: nil)
    // A run takes down the fence that the killed rollback has left.
    try app.migrator("run")
    try app.migrator("rollback \(limit)")
    #expect(try app.lines("SELECT secret FROM people WHERE id < 3 ORDER BY id") == ["hush 1", "hush anew"])
    #expect(try app.int("SELECT count(*) FROM pg_trigger WHERE tgrelid = 'people'::regclass") == 0)
  }

  @Test func aTypeThatDoesNotFitIsABlockerOneWayAndOwedTheOther() throws {
    let sql = Self.people("born date CHECK (born > '1900-01-01')", "date '1950-01-01' + i")
    let app = try Workspace(.postgres, sql, policy: "people: {fields: [born: {checks: drop}]}")
    let before = try app.dump()
    try app.expectRefusal("run --max-lock 0.002", exits: 3, saying: "into: born_ciphertext")
    try app.migrator("run")
    let owed = try app.migrator("rollback --max-lock 0.01", exits: 4, saying: "longer --max-lock")
    #expect(Set(owed.warnings) == ["lock_too_long"])
    #expect(try app.text("SELECT born FROM people WHERE id = 1") == "1950-01-02")
    try app.migrator("rollback")
    try app.expectDump(before)
  }

  @Test func theServerEndsARewriteThatWasEstimatedToFit() throws {
    let slow = """
      CREATE FUNCTION slowly(integer) RETURNS integer IMMUTABLE LANGUAGE plpgsql AS $$
        BEGIN PERFORM pg_sleep(0.1) WHERE current_setting('application_name') = 'migrator'; RETURN $1; END $$;
      CREATE INDEX ON people (slowly(id));
      """
    let app = try Workspace(
      .postgres, Self.people("born date", "date '1950-01-01' + i", rows: 100) + slow, policy: "people: {fields: [born]}"
    )
    try app.migrator("prepare \(limit)", exits: 4, saying: "locked for more than 0.3 s")
    #expect(try app.text("SELECT pg_typeof(born) FROM people LIMIT 1") == "date")
  }

  @Test func indexesAndForeignKeysAreMadeAgainAfterTheLock() throws {
    let sql =
      Self.people("email varchar(60), kind integer", "'hush' || i, i % 2") + """
        CREATE INDEX odd ON people (id) INCLUDE (email) WHERE kind = 1;
        ALTER TABLE people DROP CONSTRAINT people_pkey, ADD PRIMARY KEY (id) INCLUDE (email);
        CREATE TABLE pets (owner integer REFERENCES people);
        """
    let app = try Workspace(.postgres, sql, policy: "people: {fields: [email]}")
    let later = try app.migrator("plan \(limit)").json["tables"][0]["changes"][0]["follow_up"].items.map(\.text)
      .joined()
    #expect(later.contains("CREATE INDEX CONCURRENTLY odd") && later.contains("VALIDATE CONSTRAINT"))
    try app.migrator("prepare \(limit)")
    #expect(try app.text("SELECT indisvalid FROM pg_index WHERE indexrelid = 'odd'::regclass") == "t")
    #expect(try app.text("SELECT convalidated FROM pg_constraint WHERE conrelid = 'pets'::regclass") == "t")
  }

  @Test func eachPartitionsBlindIndexIsBuiltConcurrently() throws {
    let sql = """
      CREATE TABLE people (id integer PRIMARY KEY, email text) PARTITION BY RANGE (id);
      CREATE TABLE early PARTITION OF people FOR VALUES FROM (0) TO (2000) PARTITION BY HASH (id);
      CREATE TABLE only_one PARTITION OF early FOR VALUES WITH (MODULUS 1, REMAINDER 0);
      CREATE TABLE late PARTITION OF people DEFAULT;
      INSERT INTO people SELECT i, 'hush' || i FROM \(Fixture.numbers(4000));
      """
    let app = try Workspace(.postgres, sql, policy: "people: {fields: [email: {lookup: {}}]}")
    let before = try app.dump()
    #expect(statements(try app.migrator("prepare \(limit)")).ranges(of: "CREATE INDEX CONCURRENTLY").count == 2)
    #expect(try app.int("SELECT count(*) FROM pg_index WHERE NOT indisvalid") == 0)
    try app.migrator("run")
    try app.migrator("rollback \(limit)")
    try app.expectDump(before)
  }

  @Test func aPlaintextColumnIsDroppedBehindAFence() throws {
    let app = try Workspace(.postgres, Self.people("secret text", "'hush ' || i"), policy: Workspace.twinPolicy)
    try app.migrator("run")
    #expect(
      statements(try app.migrator("finalize --yes --drop-columns --no-scrub \(limit)")).contains("CREATE TRIGGER"))
    #expect(try app.query("SELECT * FROM people LIMIT 1").columns == ["id", "encryption_version", "sealed"])
    #expect(try app.int("SELECT count(*) FROM pg_trigger WHERE tgrelid = 'people'::regclass") == 0)
  }

  @Test(.enabled("pg_repack is not installed") { try PostgresServer.has("pg_repack") })
  func aKilledRepackIsClearedAndRepeated() throws {
    let sql =
      Self.people("secret text", "'hush-' || i || repeat(md5(i::text), 30)", rows: 3000) + "CREATE EXTENSION pg_repack"
    let app = try Workspace(scrubbing: sql, policy: "people: {fields: [secret]}")
    try app.migrator("run --no-scrub")
    // It waits for a transaction that is older than its trigger.
    let reader = try app.connect()
    try reader.execute("BEGIN")
    let run = try app.start("run \(limit)", through: ["setsid"])
    try waitUntil("pg_repack has begun") {
      try app.int("SELECT count(*) FROM pg_trigger WHERE tgname = 'repack_trigger'") == 1
    }
    run.process.sendToGroup(SIGKILL)
    try run.finish(exits: nil)
    try reader.execute("COMMIT")
    try app.execute("UPDATE people SET secret = 'hush-late' WHERE id = 1")
    try app.migrator("run \(limit)")
    #expect(try app.int("SELECT count(*) FROM pg_tables WHERE schemaname = 'repack'") == 0)
    #expect(try app.residue() == [] && app.opened("SELECT secret FROM people WHERE id = 1") == "hush-late")
    #expect(try reader.text("SELECT 1") == "1")
  }
}
