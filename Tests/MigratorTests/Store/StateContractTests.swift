import StoreAPI
import Testing

@testable import MigrationEngine

/// What the engine may expect of either store's records and transactions.
struct StateContractTests {
  private struct Abort: Error {}

  private func record(_ name: String, _ json: String = "{}") -> StateRecord {
    StateRecord(table: .meta, name: name, json: json)
  }

  @Test(arguments: Engine.allCases)
  func recordsAreKeptReplacedAndRemoved(_ engine: Engine) throws {
    let app = try Workspace(engine)
    let pristine = try app.dump(.withState)
    try app.withStore { store in
      #expect(try !store.hasState())
      try store.transaction {
        try store.createState()
        for record in [record("it's"), record("gone"), record("it's", #"{"a":"é\\"}"#)] { try store.put(record) }
        try store.removeRecord(named: "gone", from: .meta)
      }
    }
    try app.withStore { store in
      #expect(try store.records(in: .meta).map { "\($0.name) \($0.json)" } == [#"it's {"a":"é\\"}"#])
      #expect(try store.records(in: .history).isEmpty)
      try store.transaction(store.dropState)
      #expect(try !store.hasState())
    }
    try app.expectDump(pristine)
  }

  @Test(arguments: Engine.allCases)
  func aTransactionIsAllOrNothingAtEachLevel(_ engine: Engine) throws {
    try Workspace(engine).withStore { store in
      func failing(_ body: () throws -> Void) {
        #expect(throws: Abort.self) {
          try store.transaction {
            try body()
            throw Abort()
          }
        }
      }
      failing(store.createState)
      #expect(try !store.hasState())
      try store.transaction {
        try store.createState()
        failing { try store.put(record("inner")) }
        try store.put(record("outer"))
      }
      failing { try store.transaction { try store.put(record("nested")) } }
      #expect(try store.records(in: .meta).map(\.name) == ["outer"])
    }
  }

  @Test(arguments: Engine.allCases)
  func oneStoreAtATimeIsTheRunner(_ engine: Engine) throws {
    let app = try Workspace(engine)
    try app.withStore { second in
      try app.withStore { first throws in
        #expect(try !second.hasRunner())
        #expect(try first.claimRunner())
        #expect(try first.claimRunner())
        #expect(try second.hasRunner())
        #expect(try !second.claimRunner())
      }
      try waitUntil("the claim ends with its store", second.claimRunner)
      try second.reconnect()
      try waitUntil("the claim can be made again", second.claimRunner)
    }
  }

  @Test(arguments: Engine.allCases)
  func aStoreOpenedForReadingCannotWrite(_ engine: Engine) throws {
    let app = try Workspace(engine)
    #expect(throws: StoreError.self) { try app.withStore(for: .reading) { try $0.transaction($0.createState) } }
  }

  @Test(arguments: Engine.allCases)
  func aSandboxLeavesNothing(_ engine: Engine) throws {
    let app = try Workspace(engine)
    let pristine = try app.dump(.withState)
    try app.withStore(for: .sandbox) { store in
      try store.transaction(store.createState)
      #expect(try store.hasState())
    }
    try app.expectDump(pristine)
  }

  @Test(arguments: Engine.allCases)
  func anExclusiveLockKeepsWritersOutAndARefusedOneIsBusy(_ engine: Engine) throws {
    let app = try Workspace(engine)
    let impatient = engine.either(sqlite: "PRAGMA busy_timeout = 0", postgres: "SET lock_timeout = '20ms'")
    try app.withStore { store in
      let name = try app.describe("customers", in: store).name
      try store.transaction {
        try store.lockExclusively(name)
        #expect(throws: SQLError.self) { try app.execute("\(impatient); DELETE FROM customers") }
      }
      let holder = try app.lock("customers")
      let error = #expect(throws: StoreError.self) { try store.transaction { try store.lockExclusively(name) } }
      #expect(error?.kind == .busy)
      try holder.execute("COMMIT")
    }
  }
}
