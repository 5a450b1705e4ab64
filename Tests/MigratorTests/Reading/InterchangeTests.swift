import FieldCrypto
import Foundation
import Testing

/// `FieldCrypto`'s public API against what the binary reads and writes.
struct InterchangeTests {
  private struct Profile: Codable, Equatable {
    var tags: [String]
  }

  @Test(arguments: Engine.allCases)
  func everyTypeIsInterchangeableWithTheMigrators(_ engine: Engine) throws {
    let id = try #require(UUID(uuidString: "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11"))
    try check(engine, "text", "'é hush'", "é hush")
    try check(engine, "bigint", "-42", -42)
    try check(engine, "numeric", "12.5", Decimal(12.5))
    try check(engine, "boolean", "true", true)
    try check(engine, "double precision", "100", 100.0, bind: "row")
    try check(engine, "uuid", engine.either(sqlite: "'\(id)'", postgres: "'\(id)'::uuid"), id, bind: "none")
    try check(
      engine, engine.either(sqlite: "blob", postgres: "bytea"),
      engine.either(sqlite: "x'4142'", postgres: #"'\x4142'"#),
      Data("AB".utf8))
    try check(engine, engine.either(sqlite: "text", postgres: "json"), #"'{"tags":["a"]}'"#, Profile(tags: ["a"]))
  }

  @Test func aRealIsSpelledAsPostgresPrintsIt() throws {
    let app = try Workspace(.postgres)
    let field = try EncryptedField(
      table: "t", column: "v", dialect: .postgres, keys: FieldKeys(.generate()), acceptsPlaintext: true)
    func spelling(_ value: some Encodable) throws -> String { try field.open(String.self, from: field.seal(value)) }
    for value in [0, -0.0, 0.1, 1e-4, 1e-5, 100, 123_456, 1_234_567, 1e14, 1e15, -1.25e15, 1e16, 1e30, .infinity, .nan]
    {
      #expect(try spelling(value) == app.text("SELECT '\(value)'::float8"))
      #expect(try spelling(Float(value)) == app.text("SELECT '\(Float(value))'::float4"))
    }
  }

  /// Row 1 is sealed by the binary and row 2 is still plaintext when the library reads them. It then writes row 2.
  private func check<Plain: Codable & Equatable>(
    _ engine: Engine, _ type: String, _ literal: String, _ value: Plain, bind: String = "column"
  ) throws {
    let app = try Workspace(
      engine,
      "CREATE TABLE t (id integer PRIMARY KEY, v \(type)); INSERT INTO t VALUES (1, \(literal)), (2, \(literal))",
      policy: "t: {fields: {v: {bind: \(bind), lookup: {}}}}")
    let (key, dialect) = (
      try EncryptionKey(text: Fixture.key), engine.either(sqlite: DatabaseDialect.sqlite, postgres: .postgres)
    )
    let field = EncryptedField(
      table: "t", column: "v", dialect: dialect, bind: ["row": .row, "none": .unbound][bind] ?? .column,
      keys: FieldKeys(key), acceptsPlaintext: true)
    func row(_ id: Int) -> [any Encodable] { bind == "row" ? [id] : [] }

    let before = try app.dump()
    try app.migrator("run --batch-size 1 --max-batches 1", exits: 4, saying: "--max-batches was reached")
    #expect(try app.dump().sealed == 1)
    for id in 1...2 {
      #expect(try field.open(Plain.self, from: app.text("SELECT v FROM t WHERE id = \(id)"), row: row(id)) == value)
    }
    let stored: String = try field.seal(value, row: row(2))
    let index: String = try LookupIndex(table: "t", column: "v", dialect: dialect, key: .firstDataKey(key))
      .index(of: value)
    #expect(try app.text("SELECT v_bidx FROM t WHERE id = 1") == index, "\(type)")
    try app.execute("UPDATE t SET v = '\(stored)', v_bidx = '\(index)', encryption_version = 1 WHERE id = 2")
    #expect(try app.migrator("verify").json["counts"]["sealed"].int == 2)
    try app.migrator("rollback")
    try app.expectDump(before)
  }
}
