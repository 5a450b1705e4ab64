import Foundation
import Testing

/// A database deletes its own snapshots and no others, and one that stays is never taken for gone.
struct SnapshotDeletionTests {
  @Test func aWholeSnapshotThatWasNeverMarkedReadyIsNotLeftBehind() throws {
    for step in 1... {
      let app = try Workspace(.sqlite)
      try app.migrator("run", exits: 137, environment: ["MIGRATOR_FAULT": "kill:\(step)"])
      guard try app.snapshots().contains(where: { $0.hasSuffix(".snapshot") }) else { continue }
      try app.migrator("run --snapshot-dir elsewhere")
      #expect(try app.snapshots().map { $0.hasPrefix("elsewhere/") } == [true])
      return
    }
  }

  @Test(arguments: ["", "--snapshot-dir other"])
  func aCopyOfTheDatabaseSparesTheOriginalsSnapshot(_ flag: String) throws {
    let app = try Workspace(.sqlite)
    try app.migrator("run")
    let before = try app.snapshots()
    try app.execute("VACUUM INTO '\(app.folder["copy.sqlite"])'")
    #expect(try app.migrator("finalize --yes --database copy.sqlite \(flag)").warnings.contains("snapshot_missing"))
    #expect(try app.snapshots() == before && before.count == 1)
  }

  @Test func aPostgresCopyOnAnotherServerSparesTheOriginalsSnapshot() throws {
    let servers = [try PostgresServer(), try PostgresServer()]
    let app = try Workspace(.sqlite)
    try servers[0].connect().execute(Fixture.customers())
    try app.migrator("run --database \(servers[0].url())")
    let (tools, dump) = (try testSetting("PG_BIN"), app.folder["dump.sql"])
    try Subprocess.check(["\(tools)/pg_dump", "--file", dump, servers[0].url()])
    try Subprocess.check(["\(tools)/psql", "--file", dump, servers[1].url()])
    #expect(try app.migrator("finalize --yes --database \(servers[1].url())").warnings.contains("snapshot_missing"))
    #expect(try app.snapshots().count == 1)
    try app.migrator("finalize --yes --database \(servers[0].url())")
    #expect(try app.snapshots() == [])
  }

  @Test func aRoleThatMayNotIdentifyTheClusterStillDeletesItsSnapshot() throws {
    let app = try Workspace(.postgres, owner: .ordinaryRole)
    try app.connectAsSuperuser().execute("REVOKE EXECUTE ON FUNCTION pg_control_system() FROM PUBLIC")
    try app.migrator("run")
    #expect(try app.snapshots().count == 1)
    try app.migrator("rollback --all --purge")
    #expect(try app.snapshots() == [])
  }

  @Test func aSnapshotThatFinalizeDidNotFindIsDeletedOnceItsFolderIsNamed() throws {
    let app = try Workspace(.sqlite)
    try app.migrator("run --snapshot-dir first")
    try FileManager.default.moveItem(atPath: app.folder["first"], toPath: app.folder["second"])
    #expect(try app.migrator("finalize --yes").warnings.contains("snapshot_missing"))
    #expect(try app.migrator("status --snapshot-dir second").json["migrations"][0]["snapshot"]["status"] == "ready")
    try app.migrator("finalize --yes --snapshot-dir second")
    #expect(try app.snapshots() == [])
  }

  @Test(arguments: ["run", "run --no-snapshot", "rollback --all --purge"])
  func anUnfinishedSnapshotDoesNotOutliveARenaming(_ command: String) throws {
    let app = try Workspace.killedDuringSnapshot()
    try app.execute("VACUUM INTO '\(app.folder["new.sqlite"])'")
    try app.migrator("\(command) --database new.sqlite")
    #expect(try !app.snapshots().contains { $0.hasPrefix("app.sqlite") })
  }

  @Test func aFolderThatCannotBeSearchedIsNotTakenForEmpty() throws {
    let app = try Workspace(.sqlite)
    try app.migrator("run --snapshot-dir loop")
    try FileManager.default.moveItem(atPath: app.folder["loop"], toPath: app.folder["real"])
    // Permissions would not stop root.
    try FileManager.default.createSymbolicLink(atPath: app.folder["loop"], withDestinationPath: "loop")
    try app.migrator("finalize --yes", exits: 1, saying: "cannot delete")
    #expect(try app.migrator("status").json["migrations"][0]["snapshot"]["status"] == "missing")
  }

  @Test func aCopySparesAFolderThatItReachesThroughALink() throws {
    let app = try Workspace(.sqlite)
    try app.migrator("run")
    try app.execute("VACUUM INTO '\(app.folder["copy.sqlite"])'")
    try FileManager.default.createSymbolicLink(
      atPath: app.folder["copy.sqlite.snapshots"], withDestinationPath: "app.sqlite.snapshots")
    #expect(try app.migrator("finalize --yes --database copy.sqlite").warnings.contains("snapshot_missing"))
    #expect(try app.snapshots().contains { $0.hasPrefix("app.sqlite") })
  }

  @Test func anErasureWaitsForASnapshotThatWasNeverFound() throws {
    let app = try Workspace(.sqlite, Fixture.journal(), policy: Fixture.journalPolicy)
    try app.migrator("run --snapshot-dir first")
    try FileManager.default.moveItem(atPath: app.folder["first"], toPath: app.folder["second"])
    try app.migrator("finalize --yes")
    let blocker = try app.migrator("keys forget --owner 1 --yes --snapshot-dir second", exits: 3).json["blockers"][0]
    #expect(blocker["remedy"].text.contains("finalize --yes --snapshot-dir second"))
    #expect(try app.migrator("keys forget --owner 1 --yes", exits: 3).blockers == ["snapshot_holds_owner"])
    try app.migrator("finalize --yes --snapshot-dir second")
    try app.migrator("keys forget --owner 1 --yes")
  }

  @Test func anUnfinishedSnapshotStopsAnErasure() throws {
    let app = try Workspace.killedDuringSnapshot()
    try app.migrator("run --owner 1")
    #expect(try app.migrator("keys forget --owner 1 --yes", exits: 3).blockers.contains("snapshot_holds_owner"))
  }

  @Test func aSnapshotThatARenamedDatabaseSparedStopsAnErasure() throws {
    let app = try Workspace(.sqlite, Fixture.journal(), policy: Fixture.journalPolicy)
    try app.migrator("run")
    try app.execute("VACUUM INTO '\(app.folder["new.sqlite"])'")
    #expect(try app.migrator("finalize --yes --database new.sqlite").warnings.contains("snapshot_missing"))
    let forget = "keys forget --owner 1 --yes --database new.sqlite"
    let blocker = try app.migrator(forget, exits: 3).json["blockers"][0]
    #expect(try blocker["remedy"].text.hasSuffix(#require(try app.snapshots().first)))
    try app.migrator("finalize --yes --database new.sqlite --snapshot-dir app.sqlite.snapshots")
    #expect(try app.snapshots() == [])
    try app.migrator(forget)
  }
}

extension Workspace {
  fileprivate static func killedDuringSnapshot() throws -> Workspace {
    var step = 0
    while true {
      step += 1
      let app = try Workspace(.sqlite, Fixture.journal(), policy: Fixture.journalPolicy)
      try app.migrator("run", exits: 137, environment: ["MIGRATOR_FAULT": "kill:\(step)"])
      if try app.snapshots().contains(where: { $0.hasSuffix(".partial") }) { return app }
    }
  }
}
