import FieldCrypto
import StoreAPI
import Synchronization
import Testing

@testable import MigrationEngine

/// The loop, with a transform that marks the names of the rows that it is told to.
struct BatchLoopTests {
  private struct Walked {
    var batches: [Int]
    /// Nil if it was stopped.
    var tally: Tally?
  }

  private func walk(
    _ app: Workspace, size: Int, stoppingAfter limit: Int? = nil, marking ids: [Int],
    meanwhile: @escaping () throws -> Void = {}
  ) throws -> Walked {

    let log = BatchLog()
    let tally = try app.withEngine {
      $0.limits.batchSize = size
      $0.limits.maxBatches = limit.map { Limits.Cap($0, named: "the cap") }
      $0.emit = log.note
    } _: { database -> Tally? in
      try database.ledger.transaction { _ in }
      let record = try #require(try database.tables.planner().drafts.first).record
      let layout = try database.tables.layout(record.fields, of: record, for: .sealing)
      let (cell, mark) = (layout.slots[0].stored, Value(text: "marked"))
      do {
        return try database.tables.walk(layout, in: .encrypt) { _ in
          EachRow { row, batch, _ in
            try meanwhile()
            guard ids.contains(Int(batch.key(ofRow: row).description) ?? 0), batch[row, cell] != mark else { return }
            batch.set(row, cell, to: mark)
          }
        }
      } catch is Stop {
        return nil
      }
    }
    return Walked(batches: log.sizes.withLock { $0 }, tally: tally)
  }

  private func marked(in app: Workspace) throws -> Int {
    try app.int("SELECT count(*) FROM customers WHERE name = 'marked'")
  }

  @Test(arguments: [
    (8, Array(1...20), [8, 8, 4]), (20, Array(1...20), [20]), (100, Array(1...20), [20]), (8, [9], [8]), (8, [], []),
    (1, [1, 20], [1, 1]),
  ])
  func onlyPagesWithAnEditAreBatches(size: Int, ids: [Int], expected: [Int]) throws {
    let app = try Workspace(.sqlite)
    let walked = try walk(app, size: size, marking: ids)
    #expect(walked.batches == expected && walked.tally?.rows == 20)
    #expect(try marked(in: app) == ids.count)
  }

  @Test(arguments: [(1, [8, 4]), (2, [4])])
  func aStoppedWalkGoesOnFromItsCheckpoint(limit: Int, rest: [Int]) throws {
    let app = try Workspace(.sqlite)
    #expect(try walk(app, size: 8, stoppingAfter: limit, marking: Array(1...20)).tally == nil)
    #expect(try marked(in: app) == 8 * limit)
    try app.execute("UPDATE customers SET name = 'behind the checkpoint' WHERE id = 1")
    let resumed = try walk(app, size: 8, marking: Array(1...20))
    #expect(resumed.batches == rest && resumed.tally?.rows == 20)
    #expect(try marked(in: app) == 19)
  }

  @Test func aRefusedRowIsNamedAndHoldsUpNoOther() throws {
    let app = try Workspace(
      .sqlite, Fixture.customers() + "CREATE UNIQUE INDEX once ON customers (name) WHERE id IN (3, 5)")
    let tally = try #require(try walk(app, size: 8, marking: Array(1...20)).tally)
    #expect(tally.problems.map { "\($0.kind.name) \($0.row)" } == ["rejected 5"])
    #expect(try marked(in: app) == 19)
  }

  @Test func aWriteElsewhereCostsNoPageItsWork() throws {
    let app = try Workspace(.sqlite, Fixture.customers() + "CREATE TABLE log (line text)")
    var rowsSeen = 0
    _ = try walk(app, size: 20, marking: Array(1...20)) {
      rowsSeen += 1
      if rowsSeen == 1 { try app.execute("INSERT INTO log VALUES ('theirs')") }
    }
    #expect(try rowsSeen == 20 && marked(in: app) == 20)
  }

  /// The second page was read before the first was written.
  @Test(arguments: ["UPDATE customers SET name = NULL WHERE id = 12", "DELETE FROM customers WHERE id = 12"])
  func aPageThatWasReadAheadIsNotWrittenOverNewerRows(change: String) throws {
    let app = try Workspace(.sqlite)
    var rowsSeen = 0
    _ = try walk(app, size: 10, marking: Array(1...20)) {
      rowsSeen += 1
      if rowsSeen == 11 { try app.execute(change) }
    }
    #expect(rowsSeen == (change.hasPrefix("DELETE") ? 29 : 30))
  }

  @Test func aPageThatIsWrittenMeanwhileIsReadAgain() throws {
    let app = try Workspace(.sqlite)
    var rowsSeen = 0
    _ = try walk(app, size: 20, marking: Array(1...21)) {
      rowsSeen += 1
      if rowsSeen == 1 { try app.execute("UPDATE customers SET email = 'theirs' WHERE id = 2") }
    }
    #expect(rowsSeen == 40)
    #expect(try app.text("SELECT name, email FROM customers WHERE id = 2") == "marked|theirs")
  }
}

private final class BatchLog: Sendable {
  let sizes = Mutex<[Int]>([])

  @Sendable func note(_ event: Event) {
    if case .batch(let progress) = event { sizes.withLock { $0.append(progress.rows) } }
  }
}
