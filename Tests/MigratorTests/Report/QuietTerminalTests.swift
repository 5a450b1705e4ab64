import Testing

struct QuietTerminalTests {
  private let app: Workspace

  /// Thirty tables, each with the same two things to warn of.
  init() throws {
    let tables = (1...30).map { "t\($0)" }
    let schema = tables.map {
      "CREATE TABLE \($0) (id integer PRIMARY KEY, a text DEFAULT 'x'); CREATE INDEX \($0)_a ON \($0) (a);"
    }
    app = try Workspace(.sqlite, schema.joined(), policy: tables.map { "\($0): {fields: [a]}" }.joined(separator: ", "))
  }

  @Test func aPlanCutsItsListsAndItsJSONDoesNot() throws {
    let whole = try app.migrator("plan")
    #expect(whole.json["tables"].items.count == 30 && whole.warnings.count >= 60)
    let text = try app.migrator("plan", json: false).standardOutput
    #expect(text.contains("And 10 more tables"))
    #expect(text.ranges(of: "27 more of this kind").count == Set(whole.warnings).count)
  }

  @Test func aRunGivesEachKindOfWarningOneLine() throws {
    let kinds = try Set(app.migrator("plan").warnings)
    let lines = try app.migrator("run", json: false).standardError.split(separator: "\n")
    #expect(lines.count { $0.contains("warning:") } == kinds.count && !lines.contains { $0.contains("hint:") })
    try app.migrator("rollback")
    #expect(try app.migrator("run").warnings.count >= 60)
  }
}
