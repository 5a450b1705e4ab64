import Testing

/// What the report says of plaintext outside the fields.
struct ExposureTests {
  private func report(of app: Workspace, environment: [String: String?] = [:]) throws -> (String, [String]) {
    let report = try app.migrator("report", environment: environment).json
    let columns = report["plaintext"]["columns"].items.map { "\($0["column"].text) \($0["is_reviewed"] == true)" }
    return (report["verdict"]["status"].text, columns)
  }

  @Test func aSensitiveColumnKeepsItFromGreenUntilItIsReviewed() throws {
    let app = try Workspace.people(.sqlite, "ALTER TABLE people ADD ssn text")
    try app.migrator("run")
    #expect(try report(of: app, environment: ["MIGRATOR_KEY": nil]) == ("plaintext_remains", ["ssn false"]))
    try app.setPolicy("people: {fields: [secret, ssn]}")
    #expect(try report(of: app) == ("plaintext_remains", ["ssn false"]))
    try app.setPolicy("people: {fields: [secret, {ssn: {sensitivity: low}}]}")
    #expect(try report(of: app) == ("encrypted", ["ssn true"]))
  }

  @Test func soDoesACopyThatWasMadeAfterTheRun() throws {
    let values = "SELECT i, 'hush-value-' || i FROM \(Fixture.numbers(20))"
    let app = try Workspace(
      .sqlite, "CREATE TABLE t (id integer PRIMARY KEY, v text); INSERT INTO t \(values)", policy: "t: {fields: [v]}")
    try app.migrator("run")
    #expect(try report(of: app) == ("encrypted", []))
    try app.execute("CREATE TABLE log (id integer PRIMARY KEY, line text); INSERT INTO log \(values)")
    #expect(try report(of: app) == ("plaintext_remains", ["line false"]))
    #expect(try app.migrator("report", json: false).standardOutput.contains("repeats values of t.v"))
  }

  @Test func aCopyThatOnlyAFullSearchHasFoundIsNotForgotten() throws {
    let app = try Workspace.people(
      .sqlite,
      "CREATE TABLE log (id integer PRIMARY KEY, x text); INSERT INTO log SELECT i, 'line ' || i FROM \(Fixture.numbers(30_000))"
    )
    try app.migrator("run")
    try app.execute("UPDATE log SET x = 'hush7@example.com' WHERE id = 15077")
    try app.migrator("verify --copies", exits: 1)
    #expect(try report(of: app) == ("plaintext_remains", ["x false"]))
    #expect(try report(of: app, environment: ["MIGRATOR_KEY": nil]) == ("not_validated", []))
    try app.execute("DELETE FROM log WHERE id = 15077")
    #expect(try report(of: app) == ("encrypted", []))
  }
}
