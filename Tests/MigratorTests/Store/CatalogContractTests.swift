import StoreAPI
import Testing

@testable import MigrationEngine

/// What the planner may expect of either store.
struct CatalogContractTests {
  @Test(arguments: Engine.allCases)
  func aTableIsDescribedWithItsColumnsKeysAndIndexes(_ engine: Engine) throws {
    let app = try Workspace(
      engine,
      """
      CREATE TABLE t (a integer NOT NULL, b text NOT NULL, u text NOT NULL UNIQUE, n text UNIQUE, PRIMARY KEY (b, a));
      CREATE INDEX mixed ON t (lower(u), substr(n, 1, 2)) WHERE a > 0
      """)
    try app.withStore(for: .reading) { store in
      let catalog = try store.catalog()
      #expect(catalog.engine == engine.rawValue && catalog.names.map(\.description) == ["t"])
      let table = try app.describe("t", in: store)
      #expect(table.columns.map(\.name) == ["a", "b", "u", "n"])
      #expect(table.columns.map(\.isNullable) == [false, false, false, true])
      #expect(table.keys.filter { !$0.isImplicit }.map(\.names) == [["b", "a"], ["u"]])
      let index = try #require(table.indexes.first { $0.name == "mixed" })
      #expect(
        index.terms.map(\.column) == ["u", nil]
          && index.terms.map(\.needs) == [engine == .sqlite ? .lowercase : .casefold, nil])
      #expect(index.terms.map(\.reads) == [[], ["n"]] && index.predicateReads == ["a"] && !index.isUnique)
    }
  }

  @Test(
    arguments: Engine.allCases,
    [("kind = 'name'", "valid"), ("lower(name) = ''", "reads name"), ("kin = 1", "invalid")])
  func aConditionIsInspected(_ engine: Engine, expected: (condition: String, verdict: String)) throws {
    let app = try Workspace(engine)
    let verdict = try app.withStore(for: .reading) { store in
      let table = try app.describe("customers", in: store)
      return switch try store.inspect(condition: expected.condition, on: table, protecting: [table.name: ["name"]]) {
      case .valid: "valid"
      case .invalid: "invalid"
      case .reads(_, let column): "reads \(column)"
      }
    }
    #expect(verdict == expected.verdict)
  }

  @Test(arguments: Engine.allCases)
  func measuresCountBytesThatAreLeftToEncrypt(_ engine: Engine) throws {
    let app = try Workspace(
      engine,
      """
      CREATE TABLE t (id integer PRIMARY KEY, v text, n integer);
      INSERT INTO t VALUES (1, 'é', 0), (2, 'abcd', 1), (3, NULL, 2), (4, '\(Fixture.sealed("x", for: "t.v"))', -1)
      """)
    try app.withStore(for: .reading) { store in
      let table = try app.describe("t", in: store)
      let measure = try store.measure([MeasuredColumn(name: "v")], in: table)
      let size = try #require(measure.columns["v"])
      #expect([measure.rows, measure.rowsLeft, size.values, size.bytes, size.longest] == [4, 2, 2, 6, 4])
      #expect(try store.measure([MeasuredColumn(name: "v", condition: "id > 1")], in: table).rowsLeft == 1)
      #expect(try store.hasRows(in: table, where: "n NOT IN (0, 1)"))
      #expect(try !store.hasRows(in: table, where: "n <> n"))
    }
  }

  @Test(arguments: Engine.allCases)
  func everyEditIsUndoneByItsInverse(_ engine: Engine) throws {
    let app = try Workspace(engine)
    let before = try app.dump()
    try app.withStore { store in
      func apply(_ edits: [SchemaEdit]) throws -> [SchemaEdit] {
        try store.changes(for: edits.inApplicationOrder, on: app.describe("customers", in: store)).flatMap { change in
          try change.isTransactional ? store.transaction { try store.apply(change) } : store.apply(change)
        }
      }
      try store.transaction(store.createState)
      let original = try app.describe("customers", in: store).definition
      var shape = SchemaEdit.Guard()
      shape.columns = ["name"]
      let applied = try apply([
        SchemaEdit(kind: .versionColumn, name: "version"), SchemaEdit(kind: .textColumn, name: "extra"),
        SchemaEdit(kind: .index, name: "extra_idx", index: .init(terms: [#""extra""#], isUnique: true)),
        SchemaEdit(
          kind: .guard, name: "migrator_guard_1",
          trigger: shape),
      ])
      let changed = try app.describe("customers", in: store)
      #expect(changed.hasGuard && changed.indexes.contains { $0.name == "extra_idx" && $0.isUnique && $0.isValid })
      #expect(changed.definition != original)
      #expect(try app.text("SELECT DISTINCT version, extra FROM customers") == "0|NULL")
      _ = try apply(applied.map(\.inverse))
      #expect(try app.describe("customers", in: store).definition == original)
    }
    try app.expectDump(before)
  }
}
