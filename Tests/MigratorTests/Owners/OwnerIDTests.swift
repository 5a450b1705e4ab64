import Testing

/// `--owner` reaches the owner that it names, and no other.
struct OwnerIDTests {
  private static let one = "a: {key_per: who, fields: [v]}"
  private static let both = one + ", b: {key_per: who, fields: [v]}"
  private static let commands = [
    "export --decrypt --yes --out rows", "export --out rows", "keys export", "keys forget --yes",
  ]

  private static func table(_ name: String, _ type: String, _ owners: String...) -> String {
    let rows = owners.enumerated().map { "(\($0), \($1), 'hush')" }.joined(separator: ", ")
    return "CREATE TABLE \(name) (id integer PRIMARY KEY, who \(type), v text); INSERT INTO \(name) VALUES \(rows);"
  }

  @Test(arguments: Engine.allCases)
  func aSimilarOrImpossibleIDIsRefused(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.table("a", "integer", "7"), policy: Self.one)
    try app.migrator("run --no-snapshot")
    for command in Self.commands + ["rollback", "run"] {
      try app.expectRefusal("\(command) --owner 007", saying: "did you mean `7`")
    }
    for command in Self.commands {
      for id in ["abc", "99999999999"] { try app.expectRefusal("\(command) --owner \(id)", saying: "has no key") }
    }
    #expect(!app.folder.has("rows"))
  }

  @Test(arguments: Engine.allCases)
  func anOwnerWithRowsAndNoKeyIsNotGivenAnothers(_ engine: Engine) throws {
    let app = try Workspace(engine, Self.table("a", "integer", "7") + Self.table("b", "text", "'7'"), policy: Self.one)
    try app.migrator("run --no-snapshot")
    try app.setPolicy(Self.both)
    try app.migrator("run --no-snapshot")
    try app.execute("INSERT INTO b (id, who) VALUES (1, '007'), (2, 'abc')")
    try app.expectRefusal("keys forget --yes --owner 007", saying: "has no key")
    try app.expectRefusal("keys export --owner 007", saying: "has no key")
    #expect(try app.decryptedRows("--owner abc").map { $0["row"]["id"] } == [2])
  }

  @Test(arguments: Engine.allCases)
  func aRepeatedErasureFinishesItsScrubAndTakesNoOtherKey(_ engine: Engine) throws {
    let (setup, type) = engine.either(
      sqlite: ("", "text COLLATE NOCASE"),
      postgres: (
        "CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);",
        "text COLLATE loose"
      ))
    let app = try Workspace(
      engine, setup + Self.table("a", type, "'bob'", "'Bob'"), policy: Self.one,
      on: engine == .postgres ? PostgresServer() : nil)
    try app.migrator("run --no-snapshot")
    try app.execute("DELETE FROM a WHERE id = 1")
    let forget = "keys forget --owner Bob --yes"
    for step in 1...500 where try app.int("SELECT count(*) FROM user_keys") == 2 {
      try app.migrator(forget, exits: nil, environment: ["MIGRATOR_FAULT": "fail:\(step)"])
    }
    #expect(try app.migrator(forget).json["message"] == "owner Bob has no key")
    try app.expectRefusal(forget, saying: "did you mean `bob`")
    #expect(try app.migrator("verify").json["counts"] == .object(["sealed": 1]))
  }

  @Test func onlyPostgresKnowsAUUIDInAnySpelling() throws {
    let id = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
    for (engine, type) in [(Engine.postgres, "uuid"), (.sqlite, "uuid COLLATE NOCASE")] {
      let app = try Workspace(engine, Self.table("a", type, "'\(id)'"), policy: Self.one)
      try app.migrator("run --no-snapshot")
      try app.migrator("keys export --owner \(id.uppercased())", exits: engine == .postgres ? 0 : 2)
      try app.expectRefusal("keys export --owner abc", saying: "has no key")
    }
  }

  @Test func anOwnerWhomPaddingHasSplitIsRefusedUntilTheyAreOne() throws {
    let schema = Self.table("a", "char(5)", "'ab'", "'whole'") + Self.table("b", "text", "'ab'", "'whole'")
    let app = try Workspace(.postgres, schema, policy: Self.both)
    let blocker = try app.migrator("run", exits: 3).json["blockers"][0]
    #expect(blocker["code"] == "owner_padded")
    try app.execute(blocker["remedy"].text)
    try app.migrator("run --no-snapshot")
    try app.execute("ALTER TABLE a ALTER who TYPE char(5)")
    try app.migrator("run")
    for command in Self.commands { try app.expectRefusal("\(command) --owner ab", saying: "`ab   ` in") }
    #expect(try app.decryptedRows("--owner whole").count == 2)
    try app.execute("ALTER TABLE a ALTER who TYPE text")
    try app.migrator("run")
    #expect(try app.decryptedRows("--owner ab").map { $0["row"]["v"] } == ["hush", "hush"])
    let keys = try app.lines("SELECT v FROM a WHERE id = 0 UNION ALL SELECT v FROM b WHERE id = 0")
    #expect(Set(try keys.map { try JSON(parsing: $0[...])["kid"].text }).count == 1)
  }
}
