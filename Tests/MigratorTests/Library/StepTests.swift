import MigratorKit
import Testing

/// A run in small parts.
struct StepTests {
  /// Its validation keeps no checkpoint, and takes several pages.
  @Test func noTimeAtAllStillFinishesATableWithNoKey() async throws {
    let app = try Workspace(
      .sqlite, "CREATE TABLE t (v text); INSERT INTO t SELECT 'hush' || i FROM \(Fixture.numbers(2500))",
      policy: "t: {fields: [v]}")
    var isDone = false
    for _ in 1...40 where !isDone { isDone = try await app.library().advance(by: .time(.zero)) }
    #expect(isDone)
    #expect(try app.migrator("verify").json["counts"]["sealed"] == 2500)
  }

  @Test func aRowThatIsNotThereIsNotCalledSealed() async throws {
    let app = try Workspace.people(.sqlite, rows: 2)
    let migrator = try app.library()
    try await migrator.prepare()
    #expect(try await migrator.seal(row: [2], in: "people"))
    try await failure(.usage) { try await migrator.seal(row: [3], in: "people") }
  }
}
