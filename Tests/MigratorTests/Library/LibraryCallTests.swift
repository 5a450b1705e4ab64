import MigrationEngine
import MigratorKit
import Synchronization
import Testing

@Suite struct LibraryCallTests {
  @Test(arguments: Engine.allCases)
  func anApplicationPlansRunsVerifiesAndRollsBack(_ engine: Engine) async throws {
    let app = try Workspace(alone: engine)
    let (migrator, before) = (try app.library(), try app.dump())
    let plan = try await migrator.plan()
    #expect(plan.rowsLeft == 20 && plan.blockers.isEmpty && plan.bytesNeeded > 0)
    #expect(try await migrator.run().valuesChanged == 40)
    #expect(try app.dump().sealed == 40)
    #expect(try app.snapshots().map { $0.hasPrefix("snapshots/") } == [true])
    #expect(try await migrator.verify().valuesAuthenticated == 40)
    let migration = try #require(try await Migrator(database: app.location).status().migrations.first)
    #expect(migration.state == .done && migration.fields == ["customers.name", "customers.email"])
    #expect(try await migrator.rollback(.migration(migration.id)).valuesChanged == 40)
    try app.expectDump(before)
  }

  @Test(arguments: Engine.allCases)
  func everyOutcomeButDoneIsThrown(_ engine: Engine) async throws {
    let app = try Workspace(alone: engine)
    let migrator = try app.library()
    try await failure(.failed) { try await migrator.verify() }
    try await failure(.usage) { try await Migrator(database: app.location).run() }

    try app.execute("CREATE UNIQUE INDEX one_email ON customers (email)")
    let blocked = try await failure(.blocked) { try await migrator.run() }
    #expect(blocked.findings.map(\.code) == ["unique_index"])
    #expect(try await migrator.plan().blockers == blocked.findings)
    try app.execute("DROP INDEX one_email")

    try await migrator.run()
    try app.execute("UPDATE customers SET name = substr(name, 1, 70) WHERE id = 7")
    for error in [
      try await failure(.failed) { try await migrator.verify() },
      try await failure(.failed) { try await migrator.run(.init(sweeps: true)) },
      try await failure(.failed) { try await migrator.rollback() },
    ] {
      #expect(error.findings.map { [$0.code, $0.column, $0.row] } == [["damaged", "name", "7"]])
    }
  }

  @Test(arguments: Engine.allCases)
  func cancellingStopsAfterTheBatchAndTheSameMigratorGoesOn(_ engine: Engine) async throws {
    let app = try Workspace(alone: engine, Fixture.customers(50))
    var paced = try app.library()
    // After its first batch, the run would wait for hours.
    (paced.options.batchSize, paced.options.maxRate) = (10, 0.001)
    let migrator = paced
    let task = Task {
      try await migrator.run(.init(takesSnapshot: false)) { updates in
        for await update in updates where update.phase == .encrypt && update.rowsDone == 10 {
          withUnsafeCurrentTask { $0?.cancel() }
        }
      }
    }
    try await failure(.stopped) { try await task.value }
    #expect(try app.dump().sealed == 20)
    let status = try await migrator.status()
    #expect(!status.isRunning && status.migrations.map(\.state) == [.encrypting])
    paced.options.maxRate = nil
    try await paced.run()
    #expect(try app.dump().sealed == 100)
  }

  @Test func aTaskThatIsCancelledAlreadyWritesNothing() async throws {
    let app = try Workspace(.sqlite)
    let (migrator, before) = (try app.library(), try app.dump(.withState))
    let task = Task {
      withUnsafeCurrentTask { $0?.cancel() }
      return try await migrator.run()
    }
    try await failure(.stopped) { try await task.value }
    try app.expectDump(before)
  }

  @Test func progressEndsWithTheLastRowAndLeavingItStopsNothing() async throws {
    let app = try Workspace(.sqlite, Fixture.customers(250))
    let migrator = try app.library()
    let report = try await migrator.run { updates in _ = await updates.first { _ in true } }
    #expect(report.valuesChanged == 500)
    try app.execute("UPDATE customers SET name = 'hush' WHERE id = 1")
    var last: Migrator.Progress?
    try await migrator.run(.init(sweeps: true, scrubs: false)) { for await update in $0 { last = update } }
    #expect(last?.phase == .validate && last?.table == "customers" && last?.rowsDone == 250 && last?.rowsTotal == 250)
  }

  @Test func theWorkRunsOutsideEveryTask() async throws {
    let app = try Workspace(.sqlite)
    var migrator = try app.library()
    let wasInTask = Mutex<Set<Bool>>([])
    migrator.onEvent = { _ in
      let isInTask = withUnsafeCurrentTask { $0 != nil }
      wasInTask.withLock { _ = $0.insert(isInTask) }
    }
    try await migrator.run()
    try await migrator.verify()
    try await migrator.rollback()
    #expect(wasInTask.withLock { $0 } == [false])
  }

  @Test func printingAMigratorShowsNoPassword() {
    let migrator = Migrator(database: "postgres://app:\(Fixture.secret)@/app")
    var printed = "\(migrator) \(String(reflecting: migrator))"
    dump(migrator, to: &printed)
    #expect(!printed.contains(Fixture.secret))
  }
}
