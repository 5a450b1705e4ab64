import Foundation
import Testing

/// A file from `pg_dump` in place of a database.
struct PostgresDumpTests {
  private let app: Workspace

  init() throws {
    app = try Workspace(.postgres, owner: .ordinaryRole)
    app.environment["PG_BIN"] = try testSetting("PG_BIN")
    app.environment["MIGRATOR_DATABASE"] = "fixture"
    app.environment["MIGRATOR_KEY"] = nil
  }

  private func dump(_ flags: String...) throws {
    let program = try "\(testSetting("PG_BIN"))/pg_dump"
    try Subprocess.check([program, "--file", app.folder["fixture"], app.location] + flags)
  }

  @Test(arguments: ["--format=plain", "--format=custom", "--create"])
  func itServesADryRunThoughItsOwnerIsUnknown(flag: String) throws {
    try dump(flag)
    let before = try app.folder.data("fixture")
    #expect(try app.migrator("run --dry-run").rowsWritten > 0)
    #expect(try app.folder.data("fixture") == before && app.folder.files() == ["fixture", "migrator.yaml"])
  }

  @Test func initAndPlanReadItAndNothingElseDoes() throws {
    try dump()
    #expect(try app.discover()["customers.email"]?["status"] == "listed")
    try app.migrator("run", exits: 2, saying: "is a dump", environment: ["MIGRATOR_KEY": Fixture.key])
  }

  @Test func halfOfOneIsRefused() throws {
    try dump()
    let text = try app.folder.text("fixture")
    try app.folder.write(String(text[..<#require(text.range(of: "COPY ")).lowerBound]), to: "fixture")
    try app.migrator("plan", exits: 2, saying: "stops before the end")
  }

  @Test func aRowThatDoesNotLoadIsNamedByItsLineAlone() throws {
    try dump()
    try app.folder.write(app.folder.text("fixture").replacing("\n1\t", with: "\nhush\t"), to: "fixture")
    try app.migrator("plan", exits: 2, saying: "does not load: at line")
  }

  @Test func withoutTheProgramsItSaysWhatToInstall() throws {
    try dump()
    try app.migrator("plan", exits: 2, saying: "apt install postgresql", environment: ["PG_BIN": app.folder.path])
  }
}
