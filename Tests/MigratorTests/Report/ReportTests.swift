import Foundation
import Testing

struct ReportTests {
  private static let noKey: [String: String?] = ["MIGRATOR_KEY": nil]

  /// A scrub waits for transactions in any database of its server.
  private func workspace(_ engine: Engine, _ sql: String = Fixture.customers(), policy: String) throws -> Workspace {
    try Workspace(engine, sql, policy: policy, on: engine == .postgres ? PostgresServer() : nil)
  }

  private func verdict(of app: Workspace) throws -> String { try app.migrator("report").json["verdict"]["status"].text }

  @Test(arguments: Engine.allCases) func verdictFollowsTheLifecycle(_ engine: Engine) throws {
    let app = try workspace(engine, policy: "customers: {fields: {name: {into: name_sealed}, email: {}}}")
    #expect(try verdict(of: app) == "nothing_encrypted")
    try app.migrator("run --batch-size 5 --max-batches 1", exits: 4, saying: "--max-batches was reached")
    #expect(try verdict(of: app) == "unfinished")
    let unfinished = try app.migrator("report", json: false).standardOutput
    #expect(unfinished.contains("| email | not validated |") && !unfinished.contains("%"))
    try app.migrator("run --scrub")
    #expect(try verdict(of: app) == "plaintext_remains")
    #expect(try app.migrator("report", json: false).standardOutput.contains("100%, plaintext kept"))
    try app.migrator("finalize --yes")
    #expect(try verdict(of: app) == "encrypted")
    try app.migrator("rollback --batch-size 5 --max-batches 1", exits: 4, saying: "--max-batches was reached")
    #expect(try verdict(of: app) == "unfinished")
    #expect(try app.migrator("report").json["tables"][0]["fields"][0]["coverage"] == .null)
    try app.migrator("rollback")
    #expect(try verdict(of: app) == "nothing_encrypted")
    #expect(try app.migrator("report").json["history"].items.count == 5)
  }

  @Test(arguments: Engine.allCases) func jsonNeedsNoKeyAndKeepsItsNames(_ engine: Engine) throws {
    let app = try Workspace(
      engine, Fixture.customers() + "UPDATE customers SET email = NULL WHERE id < 4;",
      policy: #"customers: {fields: {name: {when: "kind = 'private'", bind: row}, email: {lookup: {}}}}"#)
    try app.migrator("run --no-scrub")
    try app.wrapKey()
    try app.folder.write("not a policy", to: "migrator.yaml")
    app.environment["MIGRATOR_PASSPHRASE"] = nil
    let before = try app.dump(.withState)
    let report = try JSON(parsing: app.migrator("report --format json", json: false).standardOutput)
    try app.expectDump(before)
    guard case .object(let members) = report else { throw HarnessError("not an object") }
    #expect(
      members.keys.sorted().joined(separator: " ")
        == "database engine generated_at history is_running keys migrations out_of_reach plaintext slots tables verdict version"
    )
    let (table, name, email) = (report["tables"][0], report["tables"][0]["fields"][0], report["tables"][0]["fields"][1])
    #expect(
      try name["coverage"]
        == JSON(parsing: #"{"authenticated":10,"unopened":0,"excluded":10,"plaintext":0,"faulty":0,"null":0}"#))
    #expect(name["bind"] == "row" && name["format"] == "envelope" && name["when"].text.contains("private"))
    #expect(email["blind_index"] == "email_bidx" && email["coverage"]["null"] == 3 && email["is_in_policy"] == true)
    #expect(table["rows"] == 20 && table["validated_at"] != .null && table["scrub"]["status"] == "owed")
    #expect(report["verdict"]["status"] == "plaintext_remains")
    #expect(report["keys"][0]["age_days"] == 0 && report["migrations"][0]["snapshot"]["status"] == "ready")
    #expect(report["slots"].each("kind").sorted() == ["passphrase", "recovery"])
    #expect(report["out_of_reach"].each("code").contains("server_logs") == (engine == .postgres))
  }

  @Test(arguments: Engine.allCases) func verifyFindsWhatTheRecordCannot(_ engine: Engine) throws {
    let app = try Workspace(engine, Fixture.customers(2000))
    try app.migrator("run")
    try app.execute("UPDATE customers SET name = 'hush' WHERE id = 7")
    #expect(try app.migrator("report").json["tables"][0]["fields"][0]["coverage"]["plaintext"] == 0)
    let fresh = try app.migrator("report --verify", exits: 1).json
    #expect(fresh["verdict"]["status"] == "faults" && fresh["verification"]["status"] == "failed")
    #expect(fresh["tables"][0]["fields"][0]["coverage"]["plaintext"] == 1)
    #expect(try app.migrator("report --verify", exits: 1, json: false).standardOutput.contains("█████████× 99.9%"))
    let stopped = try app.migrator("report --verify --batch-size 5 --max-batches 1", exits: 4).json
    #expect(stopped["verdict"]["status"] == "not_validated")
    try app.expectRefusal("report --verify", saying: "key", environment: Self.noKey)
    try app.expectRefusal("report --verify", saying: "wrong key", environment: ["MIGRATOR_KEY": Fixture.otherKey])
  }

  @Test(arguments: Engine.allCases) func aLaterCommandsFaultsCount(_ engine: Engine) throws {
    let app = try Workspace(engine)
    try app.migrator("run")
    try app.execute("UPDATE customers SET name = email WHERE id = 7")
    try app.folder.write(Fixture.otherKey, to: "new.key")
    try app.migrator("rotate --new-key-file new.key", exits: 1, saying: "found 1 misplaced")
    let report = try app.migrator("report").json
    #expect(report["verdict"]["status"] == "faults" && report["verdict"]["reasons"][0].text.contains("1 misplaced"))
    #expect(report["keys"].each("status") == ["retired", "current"])
    #expect(report["last_rotation_at"] == report["keys"][1]["since"])
  }

  @Test(arguments: Engine.allCases) func oldCountsDoNotCoverANewOrMissingField(_ engine: Engine) throws {
    let app = try Workspace(engine)
    try app.migrator("run")
    try app.setPolicy("customers: {fields: [name, email, kind]}")
    try app.migrator("run")
    try app.migrator("rollback")
    #expect(try ["encrypted", "plaintext_remains"].contains(verdict(of: app)))
    try app.migrator("run --batch-size 5 --max-batches 1", exits: 4, saying: "--max-batches was reached")
    #expect(try app.migrator("report").json["tables"][0]["fields"][2]["coverage"] == .null)
    try app.migrator("run")
    try app.execute("DROP TABLE customers")
    #expect(try verdict(of: app) == "not_validated")
  }

  @Test(arguments: Engine.allCases) func ownersValuesAreNotClaimed(_ engine: Engine) throws {
    let app = try Workspace.finalizedJournal(engine)
    try app.handOver(1)
    try app.migrator("keys forget --owner 2 --yes")
    let report = try app.migrator("report --verify").json
    #expect(try report["owners"] == JSON(parsing: #"{"held":1,"locked":1,"forgotten":1,"owes_scrub":false}"#))
    let coverage = report["tables"][0]["fields"][0]["coverage"]
    #expect(coverage["authenticated"] == 3 && coverage["unopened"] == 6 && report["tables"][0]["key_per"] == "user_id")
    try app.migrator("rollback --owner 3")
    #expect(try verdict(of: app) == "not_validated")
  }

  @Test(arguments: Engine.allCases) func worksDuringARun(_ engine: Engine) throws {
    let app = try Workspace(engine, Fixture.customers(200))
    let run = try app.start("run --batch-size 1 --max-rate 5")
    try run.awaitEvent("batch")
    let report = try app.migrator("report", environment: Self.noKey).json
    run.process.send(SIGTERM)
    try run.finish(exits: 4, saying: "SIGTERM was received")
    #expect(report["is_running"] == true && report["verdict"]["status"] == "unfinished")
  }

  @Test(arguments: Engine.allCases) func namesStayText(_ engine: Engine) throws {
    let (table, column) = ("1) <\u{338}b> & <img src=x>", "[a](http://b)|`c`\n_d_\u{202E}\u{1B}")
    let app = try Workspace(
      engine,
      #"CREATE TABLE "\#(table)" (id integer PRIMARY KEY, "\#(column)" text); INSERT INTO "\#(table)" VALUES (1, 'hush')"#,
      policy: #""\#(table)": {fields: ["[a](http://b)|`c`\n_d_\u202E\e"]}"#)
    try app.migrator("run")
    let markdown = try app.migrator("report", json: false).standardOutput
    #expect(markdown.contains("### 1\\) &lt;\u{338}b&gt; &amp; &lt;img src=x&gt;\n"))
    #expect(markdown.contains(#"| \[a\](http\://b)\|\`c\`\\n_d\_"#))
    #expect(!markdown.unicodeScalars.contains("<"))
    let html = try app.migrator("report --format html", json: false).standardOutput
    #expect(html.contains("<h3>1) &lt;\u{338}b&gt; &amp; &lt;img src=x&gt;</h3>"))
    #expect(html.contains("default-src 'none'") && !html.contains("<img") && !html.contains("<script"))
    #expect(!(markdown + html).unicodeScalars.contains { $0 == "\u{202E}" || $0 == "\u{1B}" })
    #expect(try app.migrator("report").json["tables"][0]["fields"][0]["column"].text == column)
  }

  @Test func refusesAnUnknownOrSecondFormat() throws {
    let app = try Workspace(.sqlite)
    try app.expectRefusal("report --format htm", saying: "did you mean `html`?")
    try app.expectRefusal("report --format html", saying: "--json cannot be used with another --format")
    let failed = try app.migrator("report --format json --database absent.sqlite", exits: 2, json: false)
    #expect(try JSON(parsing: failed.standardOutput)["status"] == "failed")
  }
}
