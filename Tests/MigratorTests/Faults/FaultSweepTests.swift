import Foundation
import Testing

@testable import MigrationEngine

/// Breaks a command at each of its statements and file writes in turn.
///
/// The steps take turns at the three kinds of fault. `MIGRATOR_TEST_EVERY_FAULT=1 make test-full` gives each step all three.
struct FaultSweepTests {
  /// All that has to be the same with and without a fault.
  private struct Outcome: Equatable {
    var lines: [String]
    var sealed: Int
    var state: [String]
    var snapshots: Int
  }

  private static let modes = ["kill", "fail", "drop"]
  private static let triesEveryMode = ProcessInfo.processInfo.environment["MIGRATOR_TEST_EVERY_FAULT"] != nil

  /// Two batches, with one of each kind of schema change, and a table whose rowids a scrub must keep.
  private static let schema = """
    CREATE TABLE t (id integer PRIMARY KEY, v varchar(40) UNIQUE, w text); \(SchemaCase.rows)
    CREATE TABLE log (x integer); INSERT INTO log VALUES (1), (2); DELETE FROM log WHERE x = 1
    """
  private static let policy = "t: {guard: true, fields: {v: {lookup: {}}, w: {into: w_ct}}}"

  @Test(arguments: [Engine.postgres, .sqlite], ["run", "rollback", "finalize --yes"])
  func oneMoreRunGivesTheSameResultAsNoFault(_ engine: Engine, command: String) throws {
    // A scrub waits for transactions in any database, and a copy for a checkpoint of them all.
    let app = try Workspace(engine, Self.schema, policy: Self.policy, on: engine == .postgres ? PostgresServer() : nil)
    if command != "run" { try app.migrator("run") }
    let line = "\(command) --batch-size 2"
    let saved = try SavedWorkspace(app)
    try app.migrator(line)
    let expected = try outcome(of: app)

    var recovered: Set<[String]> = []
    for step in Tier.faultSteps() {
      for mode in Self.triesEveryMode ? Self.modes : [Self.modes[step % Self.modes.count]] {
        let fault = "\(mode):\(step)"
        try saved.restore()
        let broken = try app.migrator(line, exits: nil, environment: ["MIGRATOR_FAULT": fault])
        guard broken.standardError.contains("fault injected") else {
          #expect(broken.status == 0 && step > 20 && recovered.count > 3, "\(fault): \(broken)")
          return
        }
        // Once the work has begun, a lost connection has to be survived.
        let statuses: [Int32] =
          mode == "kill" ? [128 + SIGKILL] : mode == "fail" || broken.phases.isEmpty ? [0, 1, 2, 4] : [0]
        #expect(statuses.contains(broken.status), "\(fault): \(broken)")
        // A command that says that it is done has to be, so it gets no second run.
        if broken.status != 0 {
          if let wreck = try wreck(in: app), !recovered.insert(wreck).inserted { continue }
          let again = try app.migrator(line, exits: nil)
          #expect(again.status == 0, "after \(fault): \(again)")
        }
        let actual = try outcome(of: app)
        let isSame = actual == expected
        let difference = Set(actual.lines + actual.state).symmetricDifference(expected.lines + expected.state)
        #expect(isSame, "\(fault): \(difference), \(actual.sealed) sealed, \(actual.snapshots) snapshots; \(broken)")
      }
    }
  }

  /// What a fault has left, less times and random bytes. Most neighbouring steps leave the same, and recovering from it
  /// once is enough. Nil if there is a journal, which reading the database would replay in the product's place.
  private func wreck(in app: Workspace) throws -> [String]? {
    let files = try app.folder.files()
    if files.contains("app.sqlite-journal") { return nil }
    let sizes = try files.map { "\($0) \(try app.folder.data($0).count)" }
    return try (app.dump(.withState).lines + sizes).map {
      $0.replacingOccurrences(of: Self.volatile, with: "", options: .regularExpression)
    }.sorted()
  }

  private static let volatile =
    #"\d{4}-\d\d-\d\dT[\d:.]+Z( \w{8})?|"(id|iv|ct|tag)\\?":\\?"[\w-]*|\b[0-9a-f]{12}\.snapshot"#

  private func outcome(of app: Workspace) throws -> Outcome {
    let dump = try app.dump(.opened)
    let state = try app.withStore(for: .reading) { store in
      let state = try StoredState(reading: store).state
      return try state.migrations.map { "migration \($0.id) \($0.status), snapshot \($0.snapshot.status)" }
        + state.tables.map {
          "\($0.name) needs \([$0.progress.needsEncrypting, $0.progress.needsValidation, $0.progress.needsScrub]), has \($0.edits.map(\.name).sorted())"
        }
        + store.records(in: .checkpoints).map(\.name)
    }
    return Outcome(lines: dump.lines, sealed: dump.sealed, state: state, snapshots: try app.snapshots().count)
  }
}
