import Testing

/// Records, tiers, other libraries' formats, backups and moved preferences, as a release stored them.
struct FeatureFixtureTests {
  private static let releases = ["v2"]

  private func workspace(_ engine: Engine, _ sql: String, with files: String) throws -> Workspace {
    let app = try Workspace(engine, sql)
    try Subprocess.check(["cp", "-R", Repository.path(files + "/."), app.folder.path])
    for line in try app.folder.text("variables").matches(of: /(\w+)=(.*)/) {
      app.environment[String(line.1)] = String(line.2)
    }
    return app
  }

  @Test(arguments: releases, Engine.allCases)
  func aFinalizedDatabaseVerifiesAndRollsBack(_ release: String, engine: Engine) throws {
    let files = "Tests/Fixtures/\(release)/features"
    let sql = try engine.either(sqlite: "CREATE TABLE other (a)", postgres: Repository.text(files + "/postgres.sql"))
    let app = try workspace(engine, sql, with: files)
    if engine == .sqlite { try app.migrator("restore sqlite.backup --yes") }
    #expect(try app.migrator("verify").json["counts"]["sealed"] == 14)
    try app.migrator("rollback")
    try app.expectDump(Workspace(engine, app.folder.text("original.sql")).dump())
  }

  @Test(arguments: releases) func aSnapshotOfPreferencesBringsBackWhatTheKeychainLost(_ release: String) throws {
    let app = try workspace(.sqlite, "CREATE TABLE other (a)", with: "Tests/Fixtures/\(release)/features")
    let keyring = try SecretService()
    app.environment.merge(keyring.environment) { $1 }
    app.environment["MIGRATOR_DATABASE"] = "preferences/app.plist"
    try app.migrator("rollback --restore-damaged --policy preferences/migrator.yaml --snapshot-dir preferences/saved")
    #expect(try app.folder.text("preferences/app.plist").contains(#"[{"id":"a","password":"hush é"}]"#))
    #expect(try keyring.secret(service: "test.fixture", account: "a") == nil)
  }
}
