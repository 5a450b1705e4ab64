import FieldCrypto
import Testing

@testable import MigrationEngine

/// A field's values in a column that the policy does not mention.
struct CopyTests {
  @Test(arguments: [
    ("ada@example.com", Distinctiveness.unmistakable), ("4111 1111 1111 1111", .unmistakable),
    ("tok_9f8e7d6c5b4a39281706", .unmistakable),
    ("123-45-6789", .code), ("9223372036854775807", .code), ("12 Elm Street", .code), ("Ada Lovelace", .phrase),
    ("Lovelace", .word),
    ("2024-01-02 03:04:05", nil), ("2024-01-02T03:04:05Z", nil), ("02/01/2024", nil), ("123456789.25", nil),
    ("90210", nil), ("1234567", nil),
  ])
  func valuesAreRankedByHowUnlikelyAChanceMatchIs(_ text: String, expected: Distinctiveness?) {
    #expect(Distinctiveness(of: ArraySlice(text.utf8)) == expected)
  }

  @Test(arguments: [
    ("Zoë \"Z\" 1234", true), ("name: ZOë \"z\" 1234.", true), (#"{"n":"Zo\u00eb \"Z\" 1234"}"#, true),
    (#"["{\"n\":\"Zo\\u00eb \\\"Z\\\" 1234\"}"]"#, true), ("Zoë \"Z\" 12345", false), ("MaZoë \"Z\" 1234", false),
  ])
  func aValueIsFoundAtTheEdgesOfWords(_ text: String, isFound: Bool) {
    var sought = SoughtValues()
    sought.add(Value(text: "Zoë \"Z\" 1234"), of: 0)
    sought.settle()
    var count = 0
    sought.search(Value(text: text)) { _, _ in count += 1 }
    #expect((count > 0) == isFound)
  }

  private static let copies = [
    "secret", "upper(secret)", "'sent to ' || secret || '.'", #"'{"to": "' || secret || '"}'"#,
  ]

  @Test(arguments: Engine.allCases, copies)
  func aCopyBlocksTheRunUntilItIsListed(_ engine: Engine, copy: String) throws {
    let app = try Workspace.people(
      engine, "CREATE TABLE outbox AS SELECT \(copy) AS payload FROM people WHERE id % 4 = 0")
    try app.expectBlocked(by: "plaintext_copy", saying: "outbox.payload holds values of people.secret")
    try app.setPolicy("people: {fields: [secret]}, outbox: {fields: {payload: {sensitivity: low}}}")
    try app.migrator("run")
  }

  @Test(arguments: Engine.allCases)
  func commonWordsAndChanceMatchesAreNoCopies(_ engine: Engine) throws {
    let app = try Workspace(
      engine,
      """
      CREATE TABLE t (id integer PRIMARY KEY, country text, born text, zip text, phone text);
      INSERT INTO t SELECT i, CASE i % 3 WHEN 0 THEN 'Germany' WHEN 1 THEN 'United Kingdom' ELSE 'not provided' END,
        (1900 + i) || '-01-02', 10000 + i, '+1 555 010 ' || (1000 + i) FROM \(Fixture.numbers(90));
      CREATE TABLE shops AS SELECT country, born AS opened, zip, CASE WHEN id < 3 THEN phone END AS phone FROM t;
      """, policy: "t: {fields: [country, born, zip, phone]}")
    #expect(try app.migrator("plan").blockers == [])
  }

  @Test(arguments: Engine.allCases)
  func aCopyThatArrivesDuringARunFailsItsEnd(_ engine: Engine) throws {
    let app = try Workspace.people(engine, rows: 300, "CREATE TABLE history (old text)")
    try app.migrator("run --max-batches 1", exits: 4, saying: "--max-batches was reached")
    try app.execute("INSERT INTO history SELECT secret FROM people WHERE id > 290")
    #expect(try app.migrator("plan").warnings.contains("plaintext_copy"))
    #expect(try app.migrator("run", exits: 1).standardError.contains("plaintext copies remain in history.old"))
    #expect(try app.dump().sealed == 300 && app.migrator("plan", exits: 3).blockers == ["plaintext_copy"])
    #expect(try app.migrator("finalize --yes --no-scrub", exits: 1).warnings.contains("plaintext_copy"))
    try app.execute("DELETE FROM history")
    try app.migrator("run")
  }

  @Test(arguments: Engine.allCases)
  func verifyCanReadEverythingForOneCopy(_ engine: Engine) throws {
    let app = try Workspace.people(engine, rows: 300, "CREATE TABLE log (line text)")
    try app.migrator("run")
    try app.execute("INSERT INTO log SELECT 'line ' || i FROM \(Fixture.numbers(12_000))")
    try app.migrator("verify --copies")
    try app.execute("UPDATE log SET line = 'mail to hush77@example.com bounced' WHERE line = 'line 1300'")
    try app.migrator("verify")
    #expect(try app.migrator("verify --copies", exits: 1).warnings == ["plaintext_copy"])
  }

  @Test(arguments: Engine.allCases)
  func valuesInsideDocumentsAreSoughtToo(_ engine: Engine) throws {
    let app = try Workspace.people(
      engine,
      #"CREATE TABLE t AS SELECT secret AS v FROM people; UPDATE people SET secret = '{"mail":"' || secret || '"}'"#,
      policy: "people: {fields: {secret: {paths: $.mail}}}")
    try app.expectBlocked(by: "plaintext_copy", saying: "t.v")
  }

  @Test(arguments: Engine.allCases)
  func initsPolicyMentionsTheCopiesAndPadsWhatIsTelling(_ engine: Engine) throws {
    let app = try Workspace(
      engine,
      """
      CREATE TABLE users (id integer PRIMARY KEY, email text, salary integer);
      INSERT INTO users SELECT i, 'hush' || i || '@example.com', i * i FROM \(Fixture.numbers(30));
      CREATE TABLE events (id integer PRIMARY KEY, detail text); INSERT INTO events SELECT id, 'welcomed ' || email FROM users;
      CREATE TABLE seen (what text PRIMARY KEY, again text REFERENCES seen); INSERT INTO seen (what) SELECT 'saw ' || email FROM users;
      """)
    try app.migrator("init --policy new.yaml")
    let policy = try app.folder.text("new.yaml")
    for line in ["salary: {sensitivity: high, pad: true}", "detail: {sensitivity: high}", "what: {sensitivity: low}"] {
      #expect(policy.contains(line), "\(policy)")
    }
    try app.migrator("run --policy new.yaml")
  }
}
