import Testing

struct RecordTests {
  private static let groups = """
    CREATE TABLE groups (id integer PRIMARY KEY, name text NOT NULL, goal bigint, memo text);
    INSERT INTO groups VALUES (1, 'hush "trip" é', 9007199254740993, NULL), (2, '', NULL, 'hush memo');
    """
  private static let policy = "groups: {record: {into: sealed}, fields: [name, goal: {as: goalSats}, memo]}"

  @Test(arguments: Engine.allCases) func aRecordOutlivesItsColumnsAndItsKey(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.groups, policy: Self.policy)
    let before = try app.dump()
    try app.migrator("run")
    let record = try #require(try app.opened("SELECT sealed FROM groups WHERE id = 1"))
    #expect(
      try JSON(parsing: record)["name"].text == "hush \"trip\" é" && record.contains("\"goalSats\":9007199254740993"))
    try app.migrator("finalize --yes --no-scrub")
    #expect(try app.int("SELECT count(*) FROM groups WHERE name <> '' OR goal IS NOT NULL OR memo IS NOT NULL") == 0)
    let exported = try app.decryptedRows().map { "\($0)" }.joined()
    #expect(exported.contains("hush memo") && !exported.contains("AES-GCM"))
    try app.writeNewKey()
    try app.migrator("rotate --new-key-file new.key")
    app.environment["MIGRATOR_KEY"] = Fixture.otherKey
    try app.migrator("verify")
    try app.migrator("rollback")
    try app.expectDump(before)
  }

  @Test func aChangeThatNoRecordCanHoldStopsFinalizeBeforeItEmptiesAnything() throws {
    let app = try Workspace(.sqlite, Self.groups, policy: Self.policy)
    try app.migrator("run")
    try app.execute("UPDATE groups SET memo = x'00ff' WHERE id = 2")
    try app.migrator("run --prefer plaintext", exits: 1, saying: "inexact")
    try app.migrator("finalize --yes --prefer plaintext", exits: nil)
    #expect(try app.int("SELECT goal FROM groups WHERE id = 1") == 9_007_199_254_740_993)
  }

  @Test(arguments: Engine.allCases) func aColumnThatChangedAfterTheRunIsNotEmptiedUnseen(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.groups, policy: Self.policy)
    try app.migrator("run")
    try app.execute("UPDATE groups SET memo = 'hush later' WHERE id = 1")
    try app.migrator("verify", exits: 1)
    #expect(try app.migrator("finalize --yes --no-scrub", exits: nil).status != 0)
    try app.migrator("run --prefer plaintext")
    try app.migrator("finalize --yes --no-scrub")
    try app.migrator("rollback")
    #expect(try app.lines("SELECT memo FROM groups ORDER BY id") == ["hush later", "hush memo"])
  }
}
