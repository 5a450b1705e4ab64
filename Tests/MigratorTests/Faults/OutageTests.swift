import Testing

struct OutageTests {
  @Test func aServerCrashIsWaitedOutInRunAndRollback() throws {
    let server = try PostgresServer()
    let app = try Workspace(.postgres, Fixture.customers(300), on: server)
    let before = try app.dump()
    for command in ["run", "rollback"] {
      let running = try app.start("\(command) --batch-size 10 --max-rate 300 --jobs 2")
      try running.awaitEvent("batch")
      // The lock keeps it from finishing before the crash.
      let holder = try app.lock("customers")
      try withExtendedLifetime(holder) { try server.crash() }
      try running.awaitEvent("throttled") { $0["reason"] == "connection" }
      try server.start()
      try running.finish()
      #expect(try app.dump().sealed == (command == "run" ? 600 : 0))
    }
    try app.expectDump(before)
  }

  @Test func aServerThatStaysDownIsGivenUpOn() throws {
    let server = try PostgresServer()
    let app = try Workspace(.postgres, Fixture.customers(300), on: server)
    let running = try app.start("run --batch-size 2 --max-rate 10 --max-wait 0.5")
    try running.awaitEvent("batch")
    try server.crash()
    #expect(try running.finish(exits: 1).json["hint"].text.contains("repeat the command"))
    try server.start()
    try app.migrator("run")
    #expect(try app.dump().sealed == 600)
  }

  @Test(arguments: Engine.allCases)
  func noRoomAtTheStartChangesNothing(_ engine: Engine) throws {
    let app = try Workspace(
      engine, Fixture.customers(2000) + "UPDATE customers SET name = name || name || name || name")
    let before = try app.dump()
    let full = try app.migrator("run", exits: 1, through: ["prlimit", "--fsize=100000"])
    #expect(full.json["hint"].text.contains("disk"), "\(full)")
    #expect(try app.snapshots() == [])
    try app.expectDump(before)
    try app.expectRoundTrip(sealing: 4000, flags: "--batch-size 1000")
  }

  @Test(arguments: ["DELETE", "WAL"])
  func aSQLiteFileThatCannotGrowStopsTheRunAndLosesNothing(journalMode: String) throws {
    let app = try Workspace(.sqlite, "PRAGMA journal_mode = \(journalMode);" + Fixture.customers(2000))
    let (before, contents) = try (app.dump(), app.dump(.contents))
    let full = try app.migrator("run", exits: 1, through: ["prlimit", "--fsize=500000"])
    #expect(full.rowsWritten > 0 && full.json["hint"].text.contains("disk"), "\(full)")
    #expect(try app.text("PRAGMA integrity_check") == "ok")
    try app.expectDump(contents)
    try app.migrator("run")
    try app.migrator("rollback", exits: 1, saying: "disk I/O error", through: ["prlimit", "--fsize=100000"])
    try app.expectDump(contents)
    try app.migrator("rollback")
    try app.expectDump(before)
  }

  @Test func aPostgresTableThatCannotGrowStopsTheRunAndLosesNothing() throws {
    let server = try PostgresServer()
    let app = try Workspace(.postgres, Fixture.customers(6000), on: server)
    let contents = try app.dump(.contents)
    try server.crash()
    try server.start(through: ["prlimit", "--fsize=\(3 << 19)"])
    let full = try app.migrator("run --batch-size 500", exits: 1)
    #expect(full.rowsWritten > 0, "\(full)")
    try server.crash()
    try server.start()
    try app.migrator("run --batch-size 500")
    #expect(try app.dump().sealed == 12000)
    try app.expectDump(contents)
  }
}
