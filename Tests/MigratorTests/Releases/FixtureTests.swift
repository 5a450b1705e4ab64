import Testing

/// What earlier releases stored still opens. Tests/Fixtures/README.md describes the files.
struct FixtureTests {
  /// One release's files for one engine.
  struct Release: CustomTestStringConvertible {
    static let all = ["v1", "v2"].flatMap { name in Engine.allCases.map { Release(name: name, engine: $0) } }

    let name: String
    let engine: Engine

    var testDescription: String { "\(name) on \(engine)" }

    func path(_ file: String) -> String { Repository.path("Tests/Fixtures/\(name)/\(file)") }

    func text(_ file: String) throws -> String { try Repository.text("Tests/Fixtures/\(name)/\(file)") }

    func secrets() throws -> JSON { try JSON(parsing: text("secrets.json")) }

    /// With its snapshot in the folder `saved`, and one secret in the environment.
    func load(_ file: String, with variable: String, _ secret: String) throws -> Workspace {
      let app = try Workspace(engine, text(file))
      try app.folder.write(text("migrator.yaml"), to: "migrator.yaml")
      try Subprocess.check(["cp", "-R", path("\(engine)/snapshots"), app.folder["saved"]])
      app.environment["MIGRATOR_KEY"] = nil
      app.environment[variable] = try secrets()[secret].text
      return app
    }

    func original() throws -> Dump { try Workspace(engine, text("original.sql")).dump() }
  }

  private let sealed = 19

  @Test(arguments: Release.all, [true, false])
  func aHalfFinishedRunResumesAndRollsBack(_ release: Release, resumes: Bool) throws {
    let app = try release.load("\(release.engine)/half.sql", with: "MIGRATOR_KEY", "first_key")
    if resumes {
      let run = try app.migrator("run --snapshot-dir saved")
      #expect(run.events("batch").first?["rows_done"] == 5 && run.json["counts"]["sealed"].int == sealed + 4)
      #expect(!run.warnings.contains { $0.hasPrefix("snapshot") })
    }
    try app.migrator("rollback --snapshot-dir saved")
    try app.expectDump(release.original())
  }

  @Test(arguments: Release.all)
  func aFinishedDatabaseOpensByPassphraseAndItsSnapshotMendsIt(_ release: Release) throws {
    let app = try release.load("\(release.engine)/finished.sql", with: "MIGRATOR_PASSPHRASE", "passphrase")
    let verified = try app.migrator("verify --snapshot-dir saved")
    #expect(verified.json["counts"]["sealed"].int == sealed + 4 && verified.warnings == [])
    let index = try app.migrator("lookup people.email", input: "hush.one@example.com").json["index"].text
    #expect(try app.text("SELECT id FROM people WHERE email_bidx = '\(index)'") == "1")
    try app.execute("UPDATE people SET email = substr(email, 1, 70) WHERE id = 2")
    #expect(try app.migrator("rollback --restore-damaged --snapshot-dir saved").problems == ["restored email 2"])
    try app.expectDump(release.original())
  }

  @Test(arguments: Release.all)
  func aRecoveryCodeAndOwnersKeysStillOpen(_ release: Release) throws {
    let app = try release.load("\(release.engine)/owners.sql", with: "MIGRATOR_PASSPHRASE", "owner_passphrase")
    let new = "hush, set by recovery"
    let code = try release.secrets()["recovery_codes"]["\(release.engine)"].text
    try app.migrator("keys recover --max-wait 0", environment: ["MIGRATOR_NEW_PASSPHRASE": new], input: code)
    let verified = try app.migrator("verify", environment: ["MIGRATOR_PASSPHRASE": new])
    #expect(verified.problems == ["forgotten body 3", "locked body 2", "locked body 4"])
    #expect(try app.migrator("verify --owner 2").json["counts"]["sealed"] == 2)
  }

  @Test(arguments: Release.all, Engine.allCases)
  func anExportLoadsIntoEitherEngine(_ release: Release, into engine: Engine) throws {
    let target = Release(name: release.name, engine: engine)
    let app = try target.load("original.sql", with: "MIGRATOR_PASSPHRASE", "passphrase")
    let people = try app.lines("SELECT * FROM people ORDER BY id")
    try app.execute("DELETE FROM people; DELETE FROM entries")
    try Subprocess.check(["cp", release.path("\(release.engine)/all.export"), app.folder.path])
    try app.migrator("import all.export")
    try app.migrator("rollback")
    #expect(try app.lines("SELECT * FROM people ORDER BY id") == people)
    #expect(try app.lines("SELECT body FROM entries ORDER BY id") == ["hush a", "hush b", "hush c", "hush d"])
  }

  @Test(arguments: Release.all)
  func anOwnersExportAndAFileOpen(_ release: Release) throws {
    let app = try release.load("original.sql", with: "MIGRATOR_PASSPHRASE", "owner_passphrase")
    try app.execute("DELETE FROM entries")
    let files = ["\(release.engine)/owner.export", "original.sql.enc"].map(release.path)
    try Subprocess.check(["cp"] + files + [app.folder.path])
    try app.migrator("import owner.export")
    #expect(try app.migrator("verify --owner 2").json["counts"]["sealed"] == 2)
    let key = ["MIGRATOR_KEY": try release.secrets()["first_key"].text]
    try app.migrator("decrypt --file original.sql.enc --out opened.sql", environment: key)
    #expect(try app.folder.text("opened.sql") == release.text("original.sql"))
  }
}
