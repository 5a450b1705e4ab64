import Foundation
import Testing

/// The application's own migrations go on after ours.
struct ChangedSchemaTests {
  private static let table =
    "CREATE TABLE t (id integer PRIMARY KEY, s text, o text); INSERT INTO t VALUES (1, 'hush', 'hush too');"

  @Test(arguments: Engine.allCases)
  func aTwinOutlivesThePlaintextColumnWhateverIsForgotten(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.table, policy: "t: {fields: {s: {into: ct}}}")
    try app.migrator("run")
    try app.migrator("finalize --yes")
    try app.execute("ALTER TABLE t DROP COLUMN s")
    try app.migrator("run")
    #expect(try app.migrator("verify").json["counts"]["sealed"] == 1)
    try app.migrator("rollback --forget", exits: 3, saying: "nowhere to decrypt ct into")
    try app.migrator("rollback --forget-missing")
    #expect(try app.opened("SELECT ct FROM t") == "hush")
  }

  @Test(arguments: Engine.allCases)
  func aTwinMayTakeItsPlaintextsName(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.table, policy: "t: {fields: {s: {into: ct}}}")
    try app.migrator("run")
    try app.migrator("finalize --yes --drop-columns")
    try app.execute("ALTER TABLE t RENAME COLUMN ct TO s")
    try app.setPolicy("t: {fields: {s: {renamed_from: ct}}}")
    try app.migrator("run")
    try app.migrator("rollback")
    #expect(try app.text("SELECT s FROM t") == "hush")
  }

  @Test(arguments: Engine.allCases)
  func forgettingADroppedColumnDecryptsNoOther(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.table, policy: "t: {fields: [s, o]}")
    try app.migrator("run")
    try app.execute("ALTER TABLE t DROP COLUMN o")
    try app.setPolicy("t: {fields: [s]}")
    try app.migrator("verify", exits: 1, saying: "but is gone")
    try app.migrator("rollback --forget-missing")
    try app.migrator("verify")
    #expect(try app.opened("SELECT s FROM t") == "hush")
  }

  @Test(arguments: Engine.allCases)
  func aNewColumnUnderTheOldNameIsNotTakenForTheField(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.table, policy: "t: {fields: [s]}")
    try app.migrator("run")
    try app.execute("ALTER TABLE t RENAME COLUMN s TO earlier; ALTER TABLE t ADD COLUMN s text")
    #expect(try app.migrator("verify", exits: 1).warnings.contains("missing_object"))
    try app.migrator("rollback --all --purge", exits: 3, saying: "has lost all its ciphertext")
    try app.setPolicy("t: {fields: {earlier: {renamed_from: s}}}")
    try app.migrator("rollback")
    #expect(try app.text("SELECT earlier FROM t") == "hush")
  }

  @Test(arguments: Engine.allCases)
  func anotherLibrarysBlindIndexIsNotOverwritten(_ engine: Engine) throws {
    let sql = Self.table + "ALTER TABLE t ADD COLUMN s_bidx text; UPDATE t SET s_bidx = 'dGhlaXJz'"
    let app = try Workspace(engine, sql, policy: "t: {fields: {s: {lookup: {}}}}")
    #expect(try app.migrator("run", exits: 3).json["blockers"].each("code") == ["column_conflict"])
  }

  @Test(arguments: Engine.allCases)
  func aPartialUniqueIndexStillBindsOnceThePlaintextIsEmptied(_ engine: Engine) throws {
    let sql = Self.table + "CREATE UNIQUE INDEX u ON t (s) WHERE s IS NOT NULL"
    let app = try Workspace(engine, sql, policy: "t: {fields: {s: {into: ct, lookup: {}}}}")
    try app.migrator("run")
    try app.migrator("finalize --yes")
    #expect(throws: (any Error).self) { try app.execute("INSERT INTO t (id, s_bidx) SELECT 2, s_bidx FROM t") }
    #expect(try app.migrator("plan").json["tables"][0]["changes"].each("lock").isEmpty)
  }

  @Test(arguments: Engine.allCases)
  func aCheckThatRefusesNullIsForeseenAndItsRowsAreNamed(_ engine: Engine) throws {
    let sql = "CREATE TABLE t (id integer PRIMARY KEY, s text CHECK (s IS NOT NULL)); INSERT INTO t VALUES (7, 'hush')"
    let app = try Workspace(engine, sql, policy: "t: {fields: {s: {into: ct}}}")
    #expect(try app.migrator("run").warnings.contains("twin_not_final"))
    #expect(try app.migrator("finalize --yes", exits: 1).json["problems"].each("row") == ["7"])
  }

  @Test func aRollbackThatEveryRowWouldRefuseIsBlockedBeforeTheServerLogsOne() throws {
    let app = try Workspace(.postgres, Self.table, policy: "t: {fields: {s: {lookup: {}}}}")
    try app.migrator("run")
    try app.execute("ALTER TABLE t ALTER COLUMN s_bidx SET NOT NULL")
    try app.execute(app.migrator("rollback", exits: 3).json["blockers"][0]["remedy"].text)
    try app.migrator("rollback")
  }

  @Test func rowsThatBreakAnUnvalidatedCheckAreABlocker() throws {
    let app = try Workspace(
      .postgres, Self.table + "ALTER TABLE t ADD CHECK (id > 1) NOT VALID", policy: "t: {fields: [s]}")
    #expect(try app.migrator("plan", exits: 3).json["blockers"].each("code") == ["check_constraint"])
    try app.execute("UPDATE t SET id = 2")
    try app.expectRoundTrip(sealing: 1)
  }

  @Test func aTwinIsNotRoundedOnItsWayBack() throws {
    let sql = "CREATE TABLE t (id integer PRIMARY KEY, n numeric); INSERT INTO t VALUES (1, 12.345), (2, 1.5)"
    let app = try Workspace(.postgres, sql, policy: "t: {fields: {n: {into: ct}}}")
    try app.migrator("run")
    try app.migrator("finalize --yes")
    try app.execute("ALTER TABLE t ALTER COLUMN n TYPE numeric(10, 2)")
    #expect(try app.migrator("rollback", exits: 1).json["problems"].each("row") == ["1"])
    #expect(try app.opened("SELECT ct FROM t WHERE id = 1") == "12.345")
  }

  @Test func partitionsKeepTheirOwnDefaultsAndViewsTheirText() throws {
    let sql = """
      CREATE TABLE t (id integer PRIMARY KEY, kind varchar(5), s varchar(9) DEFAULT 'root') PARTITION BY RANGE (id);
      CREATE TABLE part PARTITION OF t (s DEFAULT 'leaf') DEFAULT;
      CREATE VIEW v AS SELECT s FROM t WHERE kind IN ('a', 'b');
      INSERT INTO t VALUES (1, 'a', 'hush')
      """
    let app = try Workspace(.postgres, sql, policy: "t: {fields: [s]}")
    let view = try app.text("SELECT pg_get_viewdef('v')")
    try app.expectRoundTrip(sealing: 1)
    #expect(try app.text("SELECT pg_get_viewdef('v')") == view)
    #expect(try app.text("INSERT INTO part (id) VALUES (2) RETURNING s") == "leaf")
  }

  @Test func aViewThatCannotBeRefreshedKeepsTheScrubOwed() throws {
    let sql = Self.table + "CREATE MATERIALIZED VIEW m AS SELECT s, 1 / (5 - length(s) / 100 * 5) AS n FROM t"
    let app = try Workspace(.postgres, sql, policy: "t: {fields: [s]}")
    try app.migrator("run")
    #expect(try app.migrator("finalize --yes", exits: 4).warnings.contains("scrub_incomplete"))
    #expect(try app.snapshots().count == 1)
    try app.execute("DROP MATERIALIZED VIEW m; CREATE MATERIALIZED VIEW m AS SELECT s FROM t")
    try app.migrator("finalize --yes")
    try app.migrator("rollback")
    #expect(try app.text("SELECT s FROM m") == "hush")
  }

  @Test func purgingACopyLeavesTheOriginalsSnapshot() throws {
    let app = try Workspace(.sqlite)
    try app.migrator("run")
    try app.execute("VACUUM INTO '\(app.folder["copy.sqlite"])'")
    try app.migrator("rollback --all --purge --database copy.sqlite")
    #expect(try app.snapshots().count == 1)
  }
}
