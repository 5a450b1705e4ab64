import FieldCrypto
import StoreAPI
import Testing

@testable import MigrationEngine

/// A walk keeps owners' keys from batch to batch, and the application may delete one meanwhile.
struct KeyCacheTests {
  @Test(arguments: Engine.allCases)
  func nothingIsWrittenUnderAKeyThatHasGone(_ engine: Engine) throws {
    let app = try Workspace(
      engine, Fixture.journal(30, owners: 1), policy: "entries: {key_per: user_id, fields: [body]}")
    try app.migrator("run")
    let first = try #require(try app.keyRow(of: 1).keyID).description
    var rowsSeen = 0
    try app.withEngine {
      $0.limits.batchSize = 10
    } _: { database in
      let record = try #require(database.ledger.state.tables.first)
      let layout = try database.tables.layout(record.fields, of: record, for: .sealing)
      _ = try database.tables.walk(layout, in: .encrypt, mode: .transient) { keyring in
        EachRow { row, batch, _ in
          let key = try #require(try keyring.key(for: .values, id: nil, owner: OwnerID("1")))
          batch.set(row, layout.slots[0].stored, to: Value(text: key.id.description))
          rowsSeen += 1
          if rowsSeen == 15 { try app.execute("DELETE FROM user_keys") }
        }
      }
    }
    let second = try #require(try app.keyRow(of: 1).keyID).description
    #expect(first != second)
    #expect(try app.lines("SELECT DISTINCT body FROM entries WHERE id > 10") == [second])
  }

  @Test(arguments: Engine.allCases)
  func ownersWhoTakeTurnsEachKeepTheirOwnKey(_ engine: Engine) throws {
    let app = try Workspace(engine, Fixture.journal(2500, owners: 7), policy: Fixture.journalPolicy)
    try app.expectRoundTrip(sealing: 2503) {
      let pairs = try app.lines("SELECT DISTINCT user_id, substr(body, 35, 16) FROM entries ORDER BY 1")
      #expect(try pairs == (1...7).map { "\($0)|\(try #require(try app.keyRow(of: $0).keyID))" })
    }
  }
}
