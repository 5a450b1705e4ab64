import FieldCrypto
import StoreAPI
import Testing

@testable import MigrationEngine

/// What the batch loop may expect of either store.
struct RowContractTests {
  private static let checkpoint = StateRecord(table: .checkpoints, name: "mark", json: "{}")
  private static let firstThree = Page(range: KeyRange(), limit: 3)

  /// Lends the rows of `customers`, with `name` as the batch's second column.
  private func withRows(
    of app: Workspace, writesPlaintext: Bool = false, _ body: (any Store, any RowAccess, RowBatch) throws -> Void
  ) throws {
    try app.withStore { store in
      try store.transaction(store.createState)
      var selection = try app.selection(of: "customers", "name", in: store)
      (selection.conditions, selection.writesPlaintext) = (["kind = 'private'"], writesPlaintext)
      let rows = try store.rows(selection)
      defer { rows.close() }
      try body(store, rows, RowBatch(for: selection))
    }
  }

  private func commit(_ batch: RowBatch, to rows: any RowAccess) throws {
    try rows.stage(batch, checkpoint: Self.checkpoint)
    _ = try rows.submit(next: nil)
    try rows.settle()
  }

  @Test(arguments: Engine.allCases)
  func pagesKeepToTheirRangeAndLimit(_ engine: Engine) throws {
    try withRows(of: Workspace(engine)) { _, rows, batch in
      #expect(try rows.count() == 20)
      #expect(try rows.lastKey()?.description == "20")
      let range = try KeyRange(
        after: rows.key(atOffset: 7, in: KeyRange()), through: rows.key(atOffset: 10, in: KeyRange()))
      #expect(try rows.key(atOffset: 3, in: range) == nil)
      for (limit, keys) in [(2, ["9", "10"]), (9, ["9", "10", "11"])] {
        try rows.read(Page(range: range, limit: limit), into: batch)
        rows.release()
        #expect((0..<batch.count).map { batch.key(ofRow: $0).description } == keys)
      }
      #expect(batch[0, 1] == Value(text: "hush name 9"))
      #expect((0..<3).map { batch[$0, 2] != nil } == [false, true, false])
    }
  }

  @Test(arguments: Engine.allCases)
  func aPageEndsWithTheRowThatPassesItsByteLimit(_ engine: Engine) throws {
    let size = Page.byteLimit * 2 / 5
    let large = engine.either(sqlite: "printf('%.*c', \(size), 'x')", postgres: "repeat('x', \(size))")
    try withRows(of: Workspace(engine, Fixture.customers(6) + "UPDATE customers SET name = \(large)")) {
      _, rows, batch in
      try rows.read(Page(range: KeyRange(), limit: 100), into: batch)
      #expect((1...3).contains(batch.count))
    }
  }

  @Test(arguments: Engine.allCases, [false, true])
  func editsAndTheirCheckpointCommitTogether(_ engine: Engine, writesPlaintext: Bool) throws {
    let app = try Workspace(engine)
    try withRows(of: app, writesPlaintext: writesPlaintext) { store, rows, batch in
      try rows.read(Self.firstThree, into: batch)
      batch.set(0, 1, to: Value(text: "tab\t'quote\" \\N"))
      batch.set(2, 1, to: nil)
      try commit(batch, to: rows)
      #expect(try store.records(in: .checkpoints).map(\.name) == ["mark"])
    }
    let names = try app.lines("SELECT name FROM customers WHERE id < 5 ORDER BY id")
    #expect(names == ["tab\t'quote\" \\N", "hush name 2", "NULL", "hush name 4"])
  }

  @Test(arguments: Engine.allCases, [false, true])
  func aRefusedBatchWritesNothingAndQuotesNoValue(_ engine: Engine, writesPlaintext: Bool) throws {
    let app = try Workspace(engine, Fixture.customers() + "CREATE UNIQUE INDEX one ON customers (name)")
    let before = try app.dump()
    try withRows(of: app, writesPlaintext: writesPlaintext) { store, rows, batch in
      try rows.read(Self.firstThree, into: batch)
      batch.set(0, 1, to: Value(text: "fine"))
      batch.set(1, 1, to: Value(text: "hush name 9"))
      let error = try #require(throws: StoreError.self) { try commit(batch, to: rows) }
      rows.release()
      #expect(error.kind == .rejected && !"\(error)".contains(Fixture.secret))
      #expect(try store.records(in: .checkpoints).isEmpty)
    }
    try app.expectDump(before)
  }

  /// A store may lock the rows as it reads them, or notice the change as it writes.
  @Test(arguments: Engine.allCases, [false, true])
  func aWriteBetweenReadAndSubmitIsNeverOverwritten(_ engine: Engine, writesPlaintext: Bool) throws {
    let app = try Workspace(engine)
    let impatient = engine.either(sqlite: "PRAGMA busy_timeout = 0", postgres: "SET lock_timeout = '20ms'")
    try withRows(of: app, writesPlaintext: writesPlaintext) { store, rows, batch in
      try rows.read(Self.firstThree, into: batch)
      batch.set(1, 1, to: Value(text: "ours"))
      if (try? app.execute("\(impatient); UPDATE customers SET name = 'theirs' WHERE id = 2")) == nil {
        try commit(batch, to: rows)
        #expect(try app.text("SELECT name FROM customers WHERE id = 2") == "ours")
        return
      }
      #expect(#expect(throws: StoreError.self) { try commit(batch, to: rows) }?.kind == .conflict)
      rows.release()
      #expect(try app.text("SELECT name FROM customers WHERE id = 2") == "theirs")
      #expect(try store.records(in: .checkpoints).isEmpty)
    }
  }

  @Test(arguments: Engine.allCases)
  func aConsistentReadSeesOneInstant(_ engine: Engine) throws {
    let app = try Workspace(
      engine, engine.either(sqlite: "PRAGMA journal_mode = WAL;", postgres: "") + Fixture.customers())
    try app.withStore { store in
      let selection = try app.selection(of: "customers", in: store)
      try store.withConsistentRead(of: [selection.table.name]) {
        #expect(try store.rows(selection).count() == 20)
        try app.execute("DELETE FROM customers WHERE id > 5")
        #expect(try store.rows(selection).count() == 20)
      }
      #expect(try store.rows(selection).count() == 5)
      #expect(try store.replicationLag() == 0)
    }
  }
}
