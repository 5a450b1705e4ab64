import Testing

/// SQLite tables whose key is not their rowid are rewritten in rowid order.
struct StorageOrderTests {
  private let app: Workspace

  init() throws {
    let sql = """
      CREATE TABLE t (id text PRIMARY KEY, v text);
      INSERT INTO t SELECT 'k' || (i * 7919 % 2003), 'hush ' || i FROM \(Fixture.numbers(2000));
      PRAGMA journal_mode = WAL;
      """
    app = try Workspace(.sqlite, sql, policy: "t: {fields: [v: {bind: row}]}")
  }

  @Test func aStoppedRunGoesOnFromItsRowid() throws {
    let before = try app.dump()
    try app.migrator("run --max-batches 3", exits: 4)
    #expect(try app.int("SELECT max(rowid) FROM t WHERE v NOT LIKE 'hush%'") == 300)
    #expect(try app.migrator("run").events("batch").first?["rows_done"].int == 400)
    try app.migrator("rollback")
    try app.expectDump(before)
  }

  /// As after a VACUUM or a dump, either of which may give rows other rowids.
  @Test(arguments: ["run", "rollback"]) func rowsThatMoveBehindTheCheckpointAreNotLeft(command: String) throws {
    if command == "rollback" { try app.migrator("run") }
    try app.migrator("\(command) --max-batches 3", exits: 4)
    try app.execute("UPDATE t SET rowid = -rowid")
    try app.migrator(command)
    #expect(try app.int("SELECT count(*) FROM t WHERE v LIKE 'hush%'") == (command == "run" ? 0 : 2000))
  }

  @Test func aRefusedRowIsNamedByItsKey() throws {
    try app.migrator("run")
    try app.execute(
      "CREATE UNIQUE INDEX one ON t (v) WHERE id IN ('k1910', 'x'); INSERT INTO t (id, v) VALUES ('x', 'hush 1')")
    #expect(try app.migrator("rollback", exits: 1).standardOutput.contains("k1910"))
  }
}
