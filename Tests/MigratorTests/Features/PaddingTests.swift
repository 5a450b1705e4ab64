import Testing

/// `pad`, and the blocker that asks for it.
struct PaddingTests {
  private func workspace(_ engine: Engine, fields: String) throws -> Workspace {
    let app = try Workspace(
      engine,
      """
      CREATE TABLE t (id integer PRIMARY KEY, faith text, balance bigint, price text, plan text, name text, sex text);
      INSERT INTO t SELECT i, CASE i % 3 WHEN 0 THEN 'none' WHEN 1 THEN 'hush' ELSE 'hush hush' END, i * i * i, i || '.50',
        CASE i % 2 WHEN 0 THEN 'free' ELSE 'hush, the longest name that a plan could have' END, 'hush ' || i,
        CASE i % 2 WHEN 0 THEN 'f' ELSE 'm' END FROM \(Fixture.numbers(60));
      """)
    app.settings = ""
    try app.setPolicy("t: {fields: \(fields)}")
    return app
  }

  private func lengths(of column: String, in app: Workspace) throws -> Int {
    try app.int("SELECT count(DISTINCT length(\(column))) FROM t")
  }

  @Test(arguments: Engine.allCases, [("faith", "true"), ("balance", "true"), ("price", "true"), ("plan", "64")])
  func aTellingLengthBlocksUntilItIsPadded(_ engine: Engine, field: (name: String, pad: String)) throws {
    let app = try workspace(engine, fields: "[\(field.name), name, sex]")
    try app.expectBlocked(by: "length_reveals_value", saying: "`pad: \(field.pad)`")
    try app.setPolicy("t: {fields: {\(field.name): {pad: \(field.pad)}}}")
    try app.expectRoundTrip(sealing: 60) { () throws in #expect(try lengths(of: field.name, in: app) == 1) }
  }

  @Test(arguments: Engine.allCases)
  func addingItSealsAGuardedFieldAgainAndKeepsItsIndex(_ engine: Engine) throws {
    let app = try workspace(engine, fields: "{faith: {pad: false, lookup: {}, bind: row}}, guard: true")
    let original = try app.dump()
    try app.migrator("run")
    let (indexes, unpadded) = (
      try app.lines("SELECT faith_bidx FROM t ORDER BY id"), try app.text("SELECT faith FROM t WHERE id = 1")
    )
    try app.setPolicy("t: {guard: true, fields: {faith: {pad: true, lookup: {}, bind: row}}}")
    try app.migrator("run")
    #expect(try app.int("SELECT count(DISTINCT length(faith)) FROM t WHERE id > 9") == 1)
    #expect(try app.lines("SELECT faith_bidx FROM t ORDER BY id") == indexes)

    try app.execute("UPDATE t SET faith = '\(unpadded)' WHERE id = 1")
    #expect(try app.migrator("verify", exits: 1).problems == ["unpadded faith 1"])
    try app.migrator("run")
    try app.migrator("rollback")
    try app.expectDump(original)
  }

  @Test(arguments: Engine.allCases)
  func valuesInADocumentArePaddedThroughARotation(_ engine: Engine) throws {
    let app = try workspace(engine, fields: "{name: {paths: $.a}}")
    try app.execute(#"UPDATE t SET name = '{"a": "hush \/' || id || '"}'"#)
    let original = try app.dump()
    try app.migrator("run")
    try app.setPolicy("t: {fields: {name: {paths: $.a, pad: true}}}")
    try app.migrator("run")
    try app.writeNewKey()
    try app.migrator("rotate --new-key-file new.key")
    #expect(try lengths(of: "name", in: app) == 1)
    try app.migrator("rollback --key-file new.key")
    try app.expectDump(original)
  }
}
