import StoreAPI
import Testing

@testable import MigrationEngine

struct PlannerTests {
  private func workspace(_ column: String, _ field: String) throws -> Workspace {
    try Workspace(.sqlite, "CREATE TABLE t (id integer PRIMARY KEY, v \(column))", policy: "t: {fields: {v: \(field)}}")
  }

  @Test(arguments: [
    ("text", "{}", [String]()), ("text UNIQUE", "{}", ["unique_index"]), ("text UNIQUE", "{lookup: {}}", []),
    ("text UNIQUE COLLATE NOCASE", "{lookup: {}}", ["lookup_normalization"]),
    ("text AS (id)", "{}", ["generated_column"]), ("text REFERENCES t", "{}", ["foreign_key"]),
    ("text, w text NOT NULL", "{into: w}", ["column_conflict"]),
    ("text, encryption_version text", "{}", ["version_column"]),
  ])
  func blockersFollowFromTheSchemaAndThePolicy(column: String, field: String, expected: [String]) throws {
    let blockers = try workspace(column, field).withEngine { try $0.tables.planner().findings.blockers }
    #expect(blockers.map(\.code.rawValue) == expected)
  }

  @Test(arguments: [
    ("text", "{}", [SchemaEdit.Kind.versionColumn]), ("text, encryption_version integer", "{}", []),
    ("text NOT NULL", "{into: w}", [.allowNull, .versionColumn, .textColumn]),
    ("text", "{lookup: {}}", [.versionColumn, .textColumn, .index]),
  ])
  func theSchemaStepAddsWhatIsMissing(column: String, field: String, expected: [SchemaEdit.Kind]) throws {
    try workspace(column, field).withEngine { database in
      let steps = try database.tables.planner().steps
      #expect(steps.map(\.phase) == [.prepare, .encrypt])
      #expect((steps[0] as? SchemaStep)?.missing?.map(\.kind) == expected)
      #expect(steps.map { $0.isDone(in: database.tables) } == [expected.isEmpty, false])
    }
  }

  @Test func aRunLeavesEveryStepDoneAndARollbackNone() throws {
    let app = try Workspace(.sqlite)
    func done(after command: (OpenDatabase) throws -> Summary) throws -> [Bool] {
      #expect(try app.withEngine { try command($0) }.status == .done)
      return try app.withEngine { database in try database.tables.planner().steps.map { $0.isDone(in: database.tables) }
      }
    }
    #expect(try done { try Run(Run.Options(), in: $0).perform() } == [true, true])
    #expect(try done { try Rollback(Rollback.Options(), in: $0).perform() } == [false, false])
  }
}
