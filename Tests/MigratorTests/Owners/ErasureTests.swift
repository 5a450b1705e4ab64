import Foundation
import Testing

/// Once `keys forget` exits 0, nothing that it could know of still has the owner's values.
struct ErasureTests {
  private static let forget = "keys forget --owner 1 --yes"

  private func journal(_ entry: String = "fields: [body]") throws -> Workspace {
    try Workspace(.sqlite, Fixture.journal(), policy: "entries: {key_per: user_id, \(entry)}")
  }

  private func expectBlocker(in app: Workspace, saying words: String) throws {
    let blockers = try app.migrator(Self.forget, exits: 3).json["blockers"].items
    #expect(blockers.contains { $0["message"].text.contains(words) }, "\(blockers)")
  }

  @Test func aLostSnapshotStopsItUntilTheOperatorVouchesOnce() throws {
    let app = try journal()
    try app.migrator("run --snapshot-dir first")
    try FileManager.default.moveItem(atPath: app.folder["first"], toPath: app.folder["second"])
    try app.migrator("finalize --yes", exits: nil)
    try expectBlocker(in: app, saying: "out of reach")
    try app.migrator(Self.forget + " --assume-no-snapshot")
    try app.migrator("keys forget --owner 2 --yes")
  }

  @Test func aCopysSnapshotStopsIt() throws {
    let app = try journal()
    try app.execute("VACUUM INTO '\(app.folder["copy.sqlite"])'")
    try app.migrator("run --no-snapshot")
    try app.migrator("run --database copy.sqlite")
    try expectBlocker(in: app, saying: "has no record")
    try app.migrator("finalize --yes --database copy.sqlite")
    try app.migrator(Self.forget)
  }

  @Test func aKilledRunsSnapshotIsRememberedWhenItsFolderHasMoved() throws {
    for step in 1... {
      let app = try journal()
      try app.migrator("run --snapshot-dir first", exits: 137, environment: ["MIGRATOR_FAULT": "kill:\(step)"])
      if try app.snapshots().isEmpty { continue }
      try FileManager.default.moveItem(atPath: app.folder["first"], toPath: app.folder["second"])
      try app.migrator("run")
      try app.migrator("finalize --yes")
      return try expectBlocker(in: app, saying: "out of reach")
    }
  }

  @Test func plaintextThatThePolicyLeavesOutStopsIt() throws {
    let app = try journal(#"when: "id > 1", fields: [body]"#)
    try app.migrator("run --no-snapshot")
    try expectBlocker(in: app, saying: "the policy leaves out")
    try app.migrator(Self.forget + " --keep-excluded")
  }

  @Test func rowsThatLostTheirOwnerGoOnlyWhenAskedAndLeaveNoIndex() throws {
    let app = try journal("fields: {body: {lookup: {}}}")
    try app.migrator("run --no-snapshot")
    try app.execute("UPDATE entries SET user_id = NULL WHERE id < 3")
    try expectBlocker(in: app, saying: "rows with no owner")
    try app.migrator(Self.forget + " --include-ownerless")
    #expect(try app.lines("SELECT id FROM entries WHERE body_bidx IS NULL ORDER BY id") == ["1", "4", "7"])
  }

  @Test func aScrubThatIsOwedIsDoneFirst() throws {
    let app = try Workspace(.postgres, Fixture.journal(), policy: Fixture.journalPolicy, on: PostgresServer())
    try app.migrator("run --no-snapshot --no-scrub")
    try app.migrator(Self.forget)
    try app.execute("CHECKPOINT")
    let files = try app.text("SHOW data_directory") + "/base"
    #expect(try Subprocess(["grep", "-rlaF", "hush entry", files]).wait().standardOutput.isEmpty)
  }

  @Test func anImportDoesNotBringAnErasedOwnerBackUnderAnotherKey() throws {
    let source = try journal()
    try source.execute("DELETE FROM entries WHERE user_id = 3")
    try source.migrator("run --no-snapshot")
    let app = try journal()
    try app.execute("DELETE FROM entries WHERE user_id <> 1")
    try app.migrator("run --no-snapshot")
    try app.migrator(Self.forget)
    try app.execute("DELETE FROM entries")
    for (name, flags) in [("all", ""), ("one", "--owner 1"), ("two", "--owner 2")] {
      try source.migrator("export --out \(app.folder[name]) \(flags)")
    }
    for name in ["all", "one"] {
      try app.expectRefusal("import \(name)", exits: 1, saying: "owner 1, who was erased here")
    }
    try app.migrator("import two")
  }

  @Test func anImportDoesNotBringBackPlaintextThatAConditionLeftOut() throws {
    let app = try journal(#"when: "user_id <> 1", fields: [body]"#)
    try app.migrator("run --no-snapshot")
    try app.migrator("export --out data")
    try app.setPolicy("entries: {key_per: user_id, fields: [body]}")
    try app.migrator("run --no-snapshot")
    try app.migrator(Self.forget)
    try app.execute("DELETE FROM entries")
    try app.expectRefusal("import data", exits: 1, saying: "plaintext of owner 1, who was erased here")
  }
}
