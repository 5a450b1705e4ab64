import Testing

/// A key that a walk cannot trust is a blocker, which does not stand in the way of a migration that has begun.
struct UnsoundKeyTests {
  private static let upgrade = "UPDATE pg_collation SET collversion = '1' WHERE collname = 'words'"
  private static let collated = """
    CREATE COLLATION words (provider = icu, locale = 'en');
    CREATE TABLE t (id integer PRIMARY KEY, v text, w text COLLATE words UNIQUE);
    """ + SchemaCase.rows

  @Test(arguments: [
    upgrade,
    "ALTER TABLE t ALTER w TYPE text; UPDATE pg_database SET datcollversion = '1' WHERE datname = current_database()",
  ])
  func aChangedCollationIsABlocker(change: String) throws {
    let app = try Workspace(.postgres, Self.collated + change, policy: "t: {fields: [v]}")
    let plan = try app.migrator("plan", exits: 3)
    #expect(plan.blockers == ["collation_changed"])
    let remedy = plan.json["blockers"][0]["remedy"].text
    #expect(remedy.hasPrefix("REINDEX INDEX public.t_w_key; ALTER"))
    // A database whose locale has no version cannot be given one, or lose it.
    guard change == Self.upgrade else { return }
    try app.execute(remedy)
    try app.migrator("plan")
  }

  @Test func aMigrationThatHasBegunOutlastsAChangedCollation() throws {
    let app = try Workspace(.postgres, Self.collated, policy: "t: {fields: [v]}")
    try app.migrator("run --batch-size 1 --max-batches 1", exits: 4, saying: "--max-batches was reached")
    try app.execute(Self.upgrade)
    #expect(try app.migrator("run").warnings.contains("collation_changed"))
    try app.migrator("rollback")
  }

  @Test func aNotNullThatIsNotValidMakesNoKey() throws {
    let table = "CREATE TABLE t (id integer UNIQUE, v text, w text); INSERT INTO t VALUES (NULL, 'hush');"
    let app = try Workspace(.postgres, table + SchemaCase.rows, policy: "t: {fields: [v]}")
    // Older servers have no such constraint, and the column is then plainly nullable.
    let hasConstraint = try app.int("SHOW server_version_num") >= 180000
    if hasConstraint { try app.execute("ALTER TABLE t ADD CONSTRAINT filled NOT NULL id NOT VALID") }
    guard hasConstraint else { return #expect(try app.expectRoundTrip(sealing: 4).json["status"] == "done") }
    #expect(try app.migrator("run", exits: 3).blockers.contains("no_usable_key"))
    try app.execute("UPDATE t SET id = 0 WHERE id IS NULL")
    try app.execute(app.migrator("plan", exits: 3).json["blockers"][0]["remedy"].text)
    try app.expectRoundTrip(sealing: 4)
  }
}
