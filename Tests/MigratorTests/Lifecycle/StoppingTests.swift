import Foundation
import Testing

struct StoppingTests {
  /// Far too slow to end by itself.
  private static let slowly = "--batch-size 5 --max-rate 5"

  @Test(arguments: Engine.allCases, [SIGINT, SIGTERM, SIGHUP])
  func aSignalEndsTheBatchAndSaysHowToResume(_ engine: Engine, signal: Int32) throws {
    let app = try Workspace(engine, Fixture.customers(500))
    let before = try app.dump()
    for (command, sealedAtStart, change) in [("run", 0, 2), ("rollback", 1000, -2)] {
      let running = try app.start("\(command) \(Self.slowly)")
      try running.awaitEvent("batch")
      running.process.send(signal)
      let stopped = try running.finish(exits: 4)
      #expect(stopped.json["status"] == "stopped" && stopped.json["hint"].text.contains("repeat the same `\(command)`"))
      #expect(try app.dump().sealed == sealedAtStart + change * stopped.rowsWritten)
      #expect(try app.migrator(command).rowsWritten == 500 - stopped.rowsWritten)
    }
    try app.expectDump(before)
  }

  @Test(arguments: Engine.allCases)
  func aSignalEndsAWaitForALock(_ engine: Engine) throws {
    let app = try Workspace(engine)
    let holder = try app.lock("customers")
    let running = try app.start("run --max-wait 1h")
    try running.awaitEvent("throttled")
    running.process.send(SIGINT)
    try running.finish(exits: 4, saying: "SIGINT was received")
    try holder.execute("COMMIT")
    try app.migrator("run")
  }

  @Test(arguments: Engine.allCases, ["| head -n 1", "> /dev/full"])
  func outputThatCannotBeWrittenStopsTheRun(_ engine: Engine, redirection: String) throws {
    let app = try Workspace(engine, Fixture.customers(500))
    let shell = ["bash", "-o", "pipefail", "-c", #""$@" \#(redirection)"#, "bash"]
    try app.migrator("run \(Self.slowly)", exits: 4, saying: "cannot write to standard output", through: shell)
    try app.migrator("run")
    #expect(try app.dump().sealed == 1000)
  }

  @Test(arguments: Engine.allCases)
  func thereIsOneRunnerAndAKilledOneHoldsNobodyUp(_ engine: Engine) throws {
    let app = try Workspace(engine, Fixture.customers(500))
    let first = try app.start("run \(Self.slowly)")
    try first.awaitEvent("batch")
    for command in ["run", "rollback", "finalize --yes"] {
      #expect(try app.migrator(command, exits: 1).standardError.contains("already running"))
    }
    let status = try app.migrator("status").json
    #expect(status["is_running"] == true && status["tables"][0]["rows_done"].int >= 5)
    first.process.send(SIGKILL)
    try first.finish(exits: 128 + SIGKILL)
    try app.migrator("run")
    #expect(try app.dump().sealed == 1000)
  }

  @Test func aStopWhileTheCatalogIsLockedLeavesWorkToDo() throws {
    let app = try Workspace(.sqlite)
    let holder = try app.connect()
    try holder.execute("BEGIN EXCLUSIVE")
    #expect(try app.migrator("run --max-duration 0.1", exits: 4).json["status"] == "stopped")
    try holder.execute("COMMIT")
  }
}
