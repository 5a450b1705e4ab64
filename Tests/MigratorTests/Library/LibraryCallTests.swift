import FieldCrypto
import MigrationEngine
import Synchronization
import Testing

@testable import MigratorKit
@testable import MigratorSQLite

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
    paced.setup.limits.batchSize = 10
    paced.setup.limits.maxRate = 0.001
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
    paced.setup.limits.maxRate = nil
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
    migrator.setup.emit = { _ in
      let isInTask = withUnsafeCurrentTask { $0 != nil }
      wasInTask.withLock { _ = $0.insert(isInTask) }
    }
    try await migrator.run()
    try await migrator.verify()
    try await migrator.rollback()
    #expect(wasInTask.withLock { $0 } == [false])
  }

  @Test func adviceNamesNoFlagAndNoCommandLine() async throws {
    let app = try Workspace(.sqlite)
    try await app.library().run()
    let wrongKey = try await failure(.usage) { try await app.library(key: Fixture.otherKey).verify() }
    #expect(wrongKey.hint == "give that key as the credential; nothing was changed")
    try app.execute("UPDATE customers SET name = email WHERE id = 1; UPDATE customers SET name = 'hush' WHERE id = 2")
    let hint = try await #require(failure(.failed) { try await app.library().verify() }.hint)
    #expect(hint.hasPrefix("`run` brings") && hint.contains("add the option “accept misplaced” to a `rollback`"))
  }

  @Test func aLibrarysKeyMayBeGivenInCode() async throws {
    let app = try Workspace(.sqlite)
    let policy = try Migrator.Policy(tables: [.init("customers", fields: [.init("name", format: .lockbox())])])
    func migrator(_ secrets: [String: String]) throws -> Migrator {
      Migrator(
        database: app.location, policy: policy, credential: .key(try EncryptionKey(text: Fixture.key)),
        librarySecrets: secrets)
    }
    #expect(try await failure(.usage) { try await migrator([:]).run() }.message == "LOCKBOX_MASTER_KEY is not set")
    #expect(try await migrator(["LOCKBOX_MASTER_KEY": Fixture.otherKey]).run().valuesChanged == 20)
  }

  @Test func printingAMigratorShowsNoPassword() {
    let migrator = Migrator(database: "postgres://app:\(Fixture.secret)@/app")
    var printed = "\(migrator) \(String(reflecting: migrator))"
    dump(migrator, to: &printed)
    #expect(!printed.contains(Fixture.secret))
  }
}
