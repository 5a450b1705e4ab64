import Testing

/// A padded envelope starts differently, and is ciphertext all the same.
struct PaddedFieldMoveTests {
  private static let schema = """
    CREATE TABLE t (id integer PRIMARY KEY, a text, b text, spare text); INSERT INTO t VALUES (1, 'hush1', 'hush2', NULL)
    """

  @Test(arguments: Engine.allCases)
  func itIsMissedWhenAnotherColumnTakesItsName(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.schema, policy: "t: {fields: {a: {pad: true}}}")
    try app.migrator("run")
    try app.execute("ALTER TABLE t RENAME a TO old; ALTER TABLE t ADD a text")
    try app.migrator("verify", exits: 1, saying: "has lost all its ciphertext")
    try app.migrator("rollback", exits: 3, saying: "has lost all its ciphertext")
  }

  @Test(arguments: Engine.allCases)
  func itIsNotMissedWhileItIsThere(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.schema, policy: "t: {fields: {a: {pad: true}, b: {}}}")
    try app.migrator("run")
    try app.execute("UPDATE t SET spare = b")
    try app.migrator("rollback --ignore-unlisted")
    #expect(try app.int("SELECT count(*) FROM t WHERE a = 'hush1' AND b = 'hush2'") == 1)
  }
}
