import Testing

extension Workspace {
  /// A table `people` whose `secret` has distinctive values, then `sql`.
  static func people(
    _ engine: Engine, rows: Int = 20, _ sql: String = "", policy: String = "people: {fields: [secret]}"
  ) throws -> Workspace {
    let table = """
      CREATE TABLE people (id integer PRIMARY KEY, secret text);
      INSERT INTO people SELECT i, 'hush' || i || '@example.com' FROM \(Fixture.numbers(rows));
      """
    return try Workspace(engine, table + sql, policy: policy)
  }

  static let twinPolicy = "people: {fields: {secret: {into: sealed}}}"

  func stateTable(_ name: String) -> String { engine.either(sqlite: "migrator_\(name)", postgres: "migrator.\(name)") }

  /// Expects `plan` and `run` to name that blocker alone, in those words, and the run to write nothing.
  func expectBlocked(by code: String, saying words: String, sourceLocation: SourceLocation = #_sourceLocation) throws {
    let plan = try migrator("plan", exits: 3, sourceLocation: sourceLocation)
    #expect(Set(plan.blockers) == [code], "\(plan)", sourceLocation: sourceLocation)
    try expectRefusal("run", exits: 3, saying: words, sourceLocation: sourceLocation)
  }

  /// Leaves a second key in `new.key`.
  func writeNewKey() throws { try folder.write(Fixture.otherKey, to: "new.key") }
}
