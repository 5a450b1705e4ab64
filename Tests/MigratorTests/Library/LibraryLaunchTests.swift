import Foundation
import Testing

@testable import MigratorKit
@testable import MigratorSQLite

/// `run()` on a store that is migrated already.
@Suite struct LibraryLaunchTests {
  private static let policy =
    "customers: {guard: true, fields: {name: {when: \"kind = 'private'\"}, email: {lookup: {}}}}"

  @Test func itSucceedsOnSQLiteThoughNoRowCanBeRead() async throws {
    let app = try Workspace(.sqlite, policy: Self.policy)
    try app.migrator("run")
    let size = try app.int("PRAGMA page_size")
    var file = try app.folder.data("app.sqlite")
    for root in try app.lines("SELECT rootpage FROM sqlite_schema WHERE tbl_name = 'customers' AND rootpage > 0") {
      let start = (try #require(Int(root)) - 1) * size
      file.resetBytes(in: start..<start + size)
    }
    try app.folder.write(file, to: "app.sqlite")

    let migrator = try app.library()
    #expect(try await migrator.run().valuesChanged == 0)
    #expect(try app.folder.data("app.sqlite") == file)
    await #expect(throws: MigratorError.self) { try await migrator.run(.init(sweeps: true)) }
  }

  @Test func postgresCountsNoScanOfTheTable() async throws {
    let app = try Workspace(alone: .postgres, policy: Self.policy)
    func scans() throws -> Int {
      // A backend reports its counts before it leaves the list.
      let session = try app.connect()
      try waitUntil("the other sessions end") {
        try session.int("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()") == 1
      }
      return try session.int("SELECT seq_scan + idx_scan FROM pg_stat_user_tables WHERE relname = 'customers'")
    }
    let migrator = try app.library()
    try await migrator.run()
    let before = try scans()
    #expect(try await migrator.run().warnings.isEmpty)
    #expect(try scans() == before)
    try await migrator.run(.init(sweeps: true))
    #expect(try scans() > before)
  }

  @Test(arguments: Engine.allCases)
  func onlyASweepEncryptsLaterPlaintext(_ engine: Engine) async throws {
    let app = try Workspace(alone: engine)
    let migrator = try app.library()
    try await migrator.run()
    try app.execute("UPDATE customers SET name = 'hush' WHERE id = 1")
    let before = try app.dump(.withState)
    try await migrator.run()
    try app.expectDump(before)
    #expect(try await migrator.run(.init(sweeps: true)).valuesChanged == 1)
    try app.execute("UPDATE customers SET name = 'hush' WHERE id = 1")
    #expect(try app.migrator("run").json["counts"]["encrypted"].int == 1)
  }

  @Test(arguments: Engine.allCases)
  func aWrongKeyIsRefused(_ engine: Engine) async throws {
    let app = try Workspace(alone: engine)
    try await app.library().run()
    let error = try await failure(.usage) { try await app.library(key: Fixture.otherKey).run() }
    #expect(error.message.hasPrefix("wrong key"))
  }

  @Test func anotherLibrarysKeyIsCheckedToo() async throws {
    let app = try Workspace(.sqlite, policy: "customers: {fields: {name: {format: lockbox}}}")
    try app.migrator("run", environment: ["LOCKBOX_MASTER_KEY": Fixture.otherKey])
    let error = try await failure(.usage) { try await app.library().run() }
    #expect(error.message.contains("LOCKBOX_MASTER_KEY"))
  }

  @Test(arguments: Engine.allCases)
  func aChangedPolicyIsCarriedOut(_ engine: Engine) async throws {
    let app = try Workspace(alone: engine, policy: "customers: {fields: {name: {when: id < 6}}}")
    #expect(try await app.library().run().valuesChanged == 5)
    try app.setPolicy("customers: {fields: [name]}")
    #expect(try await app.library().run().valuesChanged == 15)
    try app.setPolicy("customers: {fields: [name, email]}")
    #expect(try await app.library().run().valuesChanged == 20)
    try app.setPolicy("customers: {fields: [name, {email: {bind: row}}]}")
    try await failure(.blocked) { try await app.library().run() }

    try app.execute("ALTER TABLE customers RENAME COLUMN name TO title")
    try app.setPolicy("customers: {fields: [{title: {renamed_from: name}}, email]}")
    try await app.library().run()
    #expect(try await app.library().status().detail.tables.map(\.fields) == [["title", "email"]])
  }

  @Test(arguments: Engine.allCases)
  func unfinishedWorkIsFinished(_ engine: Engine) async throws {
    let app = try Workspace(alone: engine)
    let migrator = try app.library()
    for interrupted in ["run", "rollback"] {
      try app.migrator("\(interrupted) --batch-size 5 --max-batches 1", exits: 4, saying: "--max-batches was reached")
      try await migrator.run()
      #expect(try app.dump().sealed == 40)
    }
  }

  @Test(arguments: Engine.allCases)
  func aDroppedIndexIsBuiltAgain(_ engine: Engine) async throws {
    let app = try Workspace(alone: engine, policy: Self.policy)
    try await app.library().run()
    let names = engine.either(
      sqlite: "SELECT name FROM sqlite_schema WHERE name LIKE '%bidx_idx%'",
      postgres: "SELECT relname FROM pg_class WHERE relname LIKE '%bidx_idx%'")
    let index = try app.text(names)
    try app.execute("DROP INDEX \(index)")
    try await app.library().run()
    #expect(try app.text(names) == index)
  }

  @Test func anOwedScrubIsDone() async throws {
    let app = try Workspace(.sqlite)
    let migrator = try app.library()
    try await migrator.run(.init(scrubs: false))
    #expect(try await migrator.status().warnings.map(\.code) == ["plaintext_remains"])
    try await migrator.run()
    #expect(try await migrator.status().warnings == [])
  }
}
