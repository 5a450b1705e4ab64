import Foundation
import Testing

extension Fixture {
  static let passphrase = "hush, correct hörse"
  static let otherPassphrase = "hush, battery staple"
}

extension Workspace {
  /// Starts the binary with no controlling terminal, whatever the test runner has.
  static let withoutTerminal = ["setsid", "--wait"]

  /// Wraps the fixture's key. From then on the passphrase is the only secret given. Returns the recovery code.
  @discardableResult
  func wrapKey(flags: String = "") throws -> String {
    environment["MIGRATOR_PASSPHRASE"] = Fixture.passphrase
    defer { environment["MIGRATOR_KEY"] = nil }
    return try migrator("keys init \(flags)").json["recovery_code"].text
  }

  var slotTable: String { engine.either(sqlite: "migrator_keys", postgres: "migrator.keys") }

  func slots(_ kind: String? = nil) throws -> [String] {
    try migrator("keys list").json["slots"].items.filter { kind == nil || $0["kind"].text == kind }.map {
      $0["id"].text
    }
  }

  func record(ofSlot id: String) throws -> String { try text("SELECT record FROM \(slotTable) WHERE name = '\(id)'") }

  /// All that `keys export` prints. It goes round the harness's search for leaks.
  func exportedKey(_ flags: String = "", passphrase: String? = nil) throws -> String {
    let changes = passphrase.map { ["MIGRATOR_PASSPHRASE": $0] } ?? [:]
    let output = try start("keys export \(flags)", json: false, environment: changes).process.wait()
    try #require(output.status == 0, "\(output)")
    return output.standardOutput
  }

  /// Expects that status and those words, and that nothing at all was written.
  func expectRefusal(
    _ line: String, exits status: Int32 = 2, saying words: String, environment: [String: String?] = [:],
    input: String = "", sourceLocation: SourceLocation = #_sourceLocation
  ) throws {
    let before = try dump(.withState)
    let output = try migrator(
      line, exits: status, environment: environment, input: input, through: Self.withoutTerminal,
      sourceLocation: sourceLocation)
    #expect(output.standardError.contains(words), "\(output)", sourceLocation: sourceLocation)
    // The history notes a wrong passphrase.
    var after = try dump(.withState)
    after.lines.removeAll { $0.contains("a wrong passphrase or recovery code was given") && !before.lines.contains($0) }
    #expect(after.differences(from: before) == [], sourceLocation: sourceLocation)
  }
}
