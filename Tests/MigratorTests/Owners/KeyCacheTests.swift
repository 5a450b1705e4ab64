import FieldCrypto
import StoreAPI
import Testing

@testable import MigrationEngine
@testable import OwnerKeys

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

  @Test func aKeyThatTheBatchItselfHasSeenReplacedIsNotConfirmed() throws {
    let app = try Workspace(
      .postgres, Fixture.journal(2, owners: 2), policy: "entries: {key_per: user_id, fields: [body]}")
    try app.migrator("run")
    try app.withEngine { database in
      let name = try #require(database.ledger.state.ownerKeys?.name)
      let source = try OwnerKeySource(
        main: database.vault.keyring(), table: database.tables.store.describe(name), access: nil,
        turn: StoreTurn(at: database.tables.store))
      let old = try #require(try source.unwrap(app.keyRow(of: 1)))
      try source.confirm([OwnerID("1"): old])
      let new = try source.wrap(.generate(), for: OwnerID("1"))
      try app.execute("UPDATE user_keys SET wrapped_dek = '\(new.wrappedDEK)' WHERE user_id = 1")
      _ = try source.unwrap(app.keyRow(of: 1))
      #expect(throws: StoreError.self) { try source.confirm([OwnerID("1"): old]) }
    }
  }

  @Test(arguments: Engine.allCases)
  func ownersWhoTakeTurnsEachKeepTheirOwnKey(_ engine: Engine) throws {
    let app = try Workspace(engine, Fixture.journal(2500, owners: 7), policy: Fixture.journalPolicy)
    let before = try app.lines("SELECT * FROM entries ORDER BY id")
    try app.migrator("run")
    let pairs = try app.lines("SELECT DISTINCT user_id, substr(body, 35, 16) FROM entries ORDER BY 1")
    #expect(try pairs == (1...7).map { "\($0)|\(try #require(try app.keyRow(of: $0).keyID))" })
    try app.migrator("rollback")
    #expect(try app.lines("SELECT * FROM entries ORDER BY id") == before)
  }
}
