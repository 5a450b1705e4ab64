import Foundation
import Testing

struct BadInputTests {
  private func expectRefusal(
    of line: String, in app: Workspace, saying words: String, environment: [String: String?] = [:],
    through wrapper: [String] = [], sourceLocation: SourceLocation = #_sourceLocation
  ) throws {
    let (before, files) = try (app.dump(.withState), app.folder.files())
    let output = try app.migrator(
      line, exits: 2, environment: environment, through: wrapper, sourceLocation: sourceLocation)
    let (error, status) = (output.standardError, output.json["status"])
    #expect(error.contains(words) && error.contains("hint:"), "\(line): \(error)", sourceLocation: sourceLocation)
    #expect(status == "failed", sourceLocation: sourceLocation)
    try app.expectDump(before, sourceLocation: sourceLocation)
    #expect(try app.folder.files() == files, sourceLocation: sourceLocation)
  }

  @Test(arguments: Engine.allCases)
  func aWrongFlagIsNamedWithTheNearestOne(_ engine: Engine) throws {
    let app = try Workspace(engine)
    try expectRefusal(of: "run --dry-rum", in: app, saying: "--dry-run")
    #expect(try app.migrator("run --batch-size 0", exits: 2).standardError.contains("from 1 to 100000"))
    try expectRefusal(of: "run --dry-run --max-batches 1", in: app, saying: "--max-batches")
    try expectRefusal(of: "finalize", in: app, saying: "--yes")
    try expectRefusal(of: "rollback --migration 7", in: app, saying: "no migration 7")
  }

  @Test(arguments: Engine.allCases)
  func aWrongPolicyIsNamedWithItsPlace(_ engine: Engine) throws {
    let app = try Workspace(engine)
    for (policy, words) in [
      ("customer: {fields: [name]}", "`customers`"), ("customers: {fields: [emial]}", "`email`"),
      ("customers: {feilds: [name]}", "migrator.yaml:3:22"),
      (#"customers: {when: "kindd = 1", fields: [name]}"#, "kindd"),
      (#"customers: {when: '"kindd" = ''x''', fields: [name]}"#, "kindd"),
      (#"customers: {when: "1 = 1); DELETE FROM customers; --", fields: [name]}"#, "when"),
    ] {
      try app.setPolicy(policy)
      try expectRefusal(of: "run", in: app, saying: words)
    }
    try expectRefusal(of: "run --policy nowhere.yaml", in: app, saying: "nowhere.yaml")
  }

  @Test(arguments: Engine.allCases)
  func aMissingMalformedOrWrongKeyWritesNothing(_ engine: Engine) throws {
    let app = try Workspace(engine)
    try expectRefusal(of: "run", in: app, saying: "no key", environment: ["MIGRATOR_KEY": nil])
    try expectRefusal(of: "run", in: app, saying: "MIGRATOR_KEY", environment: ["MIGRATOR_KEY": "hush-too-short"])
    // The key itself, typed in place of its path, must not be echoed.
    try expectRefusal(of: "run --key-file \(Fixture.key)", in: app, saying: "--key-file")
    try app.migrator("run --batch-size 5 --max-batches 1", exits: 4, saying: "--max-batches was reached")
    for command in ["plan", "run", "verify", "rollback", "finalize --yes"] {
      try expectRefusal(of: command, in: app, saying: "wrong key", environment: ["MIGRATOR_KEY": Fixture.otherKey])
    }
  }

  @Test(arguments: ["plan", "run", "run --dry-run", "status", "verify", "rollback"])
  func aPathThatIsNoDatabaseIsRefusedAndNeverCreated(command: String) throws {
    let app = try Workspace(.sqlite)
    try app.folder.write(String(repeating: "hush, a letter. ", count: 100), to: "letter.txt")
    try expectRefusal(of: "\(command) --database ap.sqlite", in: app, saying: "ap.sqlite")
    try expectRefusal(of: "\(command) --database letter.txt", in: app, saying: "letter.txt")
    try expectRefusal(of: "\(command) --database \(app.folder.path)", in: app, saying: app.folder.path)
  }

  @Test func aReadOnlyFileCanBePlannedButNotRun() throws {
    let app = try Workspace(.sqlite)
    try Subprocess.check(["chmod", "444", app.location])
    // Root gives up its right to ignore a file's mode.
    let wrapper = geteuid() == 0 ? ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] : []
    try app.migrator("plan", through: wrapper)
    try expectRefusal(of: "run", in: app, saying: "app.sqlite", through: wrapper)
  }

  @Test func aPasswordIsNeverPrinted() throws {
    let app = try Workspace(.postgres)
    let host = try #require(app.server).socketFolder
    for url in [
      "postgresql://postgres:hush@/nowhere?host=\(host)", "postgresql://nobody:hush@/\(app.name)?host=\(host)",
      "postgresql://postgres@/nowhere?host=\(host)&password=hush", "postgresql://postgres:hush%zz@/x?host=\(host)",
      "postgresql://postgres:hush@/x?host=\(app.folder.path)", "postgress://postgres:hush@/x?host=\(host)",
      "host=\(host) password=hush", "Host=x;Password = hush", "postgres:/postgres:hush@/x",
    ] {
      try expectRefusal(of: "run", in: app, saying: "error:", environment: ["MIGRATOR_DATABASE": url])
    }
    app.environment["MIGRATOR_DATABASE"] = "postgresql://postgres:hush@/\(app.name)?host=\(host)"
    for command in ["plan", "run", "status", "verify", "rollback"] { try app.migrator(command, json: false) }
    #expect(try app.migrator("status").json["database"].text.contains(app.name))
    #expect(try !app.dump(.withState).lines.contains { $0.contains("postgres:hush") })
  }

  @Test func libpqConventionsChooseTheDatabaseAndThePassword() throws {
    let server = try PostgresServer()
    let app = try Workspace(.postgres, owner: .ordinaryRole, on: server)
    try server.connect().execute("ALTER ROLE \(app.name) PASSWORD 'hush'")
    try server.authenticate(by: "local all postgres trust\nlocal all all scram-sha-256\n")
    try expectRefusal(of: "run", in: app, saying: "password")
    try expectRefusal(of: "run", in: app, saying: "password", environment: ["PGPASSWORD": "hush-wrong"])

    let variables = ["MIGRATOR_DATABASE": "postgresql://", "PGUSER": app.name, "PGPASSWORD": "hush"]
    try app.migrator("run", environment: variables)
    try app.folder.write("*:*:*:*:hush\n", to: ".pgpass")
    try Subprocess.check(["chmod", "600", app.folder[".pgpass"]])
    try app.migrator("verify")
    try app.folder.write("[app]\nuser=\(app.name)\ndbname=\(app.name)\nsslmode=disable\n", to: ".pg_service.conf")
    try app.migrator("rollback --database postgresql://?service=app")
    #expect(try app.dump().sealed == 0)
  }

  @Test(arguments: Engine.allCases)
  func stateFromANewerReleaseIsRefused(_ engine: Engine) throws {
    let app = try Workspace(engine)
    try app.migrator("run")
    try app.withStore { store in
      var record = try #require(try store.records(in: .meta).first { $0.json.contains(/"(format|version)\w*":2\b/) })
      record.json.replace(/("(?:format|version)\w*"):2\b/) { "\($0.1):999" }
      try store.transaction { try store.put(record) }
    }
    for command in ["run", "rollback"] { try expectRefusal(of: command, in: app, saying: "newer") }
  }
}
