import Foundation
import Testing

struct ExportTests {
  @Test(arguments: Engine.allCases)
  func theFileIsPrivateCiphertextAndIsRecorded(_ engine: Engine) throws {
    let app = try Workspace(engine)
    try app.expectRefusal("export --out data", saying: "no encrypted table")
    try app.migrator("run")
    try app.execute("INSERT INTO customers (id, name) VALUES (21, 'hush, not migrated yet')")
    try app.expectRefusal("export --out data", saying: "wrong key", environment: ["MIGRATOR_KEY": Fixture.otherKey])
    #expect(try app.migrator("export --out data").json["counts"]["exported"] == 21)
    let text = try app.folder.text("data")
    for word in [Fixture.secret, "private", "customers", "AES-GCM"] { #expect(!text.contains(word)) }
    #expect(try app.folder.permissions(of: "data") == 0o600)
    let entry = try app.lastHistoryEntry()
    #expect(entry["command"] == "export" && entry["counts"]["exported"] == 21)
    try app.expectRefusal("export --out data", saying: "never overwritten")
    try app.expectRefusal("export --decrypt --out rows", saying: "--yes")
  }

  @Test(arguments: Engine.allCases)
  func anUnfinishedRotationOrRollbackIsRefused(_ engine: Engine) throws {
    let app = try Workspace(engine)
    try app.migrator("run")
    try app.migrator("rollback --batch-size 2 --max-batches 1", exits: 4, saying: "--max-batches was reached")
    try app.expectRefusal("export --out data", saying: "rollback")
    try app.migrator("run")
    try app.folder.write(Fixture.otherKey, to: "new.key")
    try app.migrator(
      "rotate --new-key-file new.key --batch-size 2 --max-batches 1", exits: 4, saying: "--max-batches was reached")
    try app.expectRefusal("export --out data --key-file new.key", saying: "rotation")
  }

  @Test(arguments: Engine.allCases)
  func decryptingGivesEveryKindOfValue(_ engine: Engine) throws {
    let (blob, bytes) = engine.either(sqlite: ("blob", "x'00ff'"), postgres: ("bytea", #"'\x00ff'"#))
    let app = try Workspace(
      engine,
      """
      CREATE TABLE t (id integer PRIMARY KEY, name text, age integer, photo \(blob), doc text, note text, token text,
        paid boolean, nothing_here text);
      INSERT INTO t VALUES (1, 'hush "é"', 41, \(bytes), '{"a":\n"hush","b":2}', 'hush note', 'hush token', true, NULL)
      """,
      policy: """
        t: {fields: {name: {lookup: {}}, age: {}, photo: {}, doc: {paths: ["$.a"]}, note: {into: note_ct},
          token: {format: cryptokit}, nothing_here: {}}}
        """)
    try app.migrator("run")
    try app.migrator("finalize --yes --no-scrub")
    let expected = try JSON(
      parsing: """
        {"table":"t","base64":["photo"],"row":{"id":1,"name":"hush \\"é\\"","age":41,"photo":"AP8=","note":"hush note",
        "doc":{"a":"hush","b":2},"token":"hush token","paid":\(engine == .sqlite ? "1" : "true"),"nothing_here":null}}
        """)
    #expect(try app.decryptedRows() == [expected])
    #expect(try app.lastHistoryEntry()["counts"]["decrypted"] == 6)
  }

  @Test func textThatIsNotUTF8IsEncoded() throws {
    let app = try Workspace(.sqlite, Fixture.customers(1) + "UPDATE customers SET name = CAST(x'61ff' AS text)")
    try app.migrator("run")
    let line = try #require(try app.decryptedRows().first)
    #expect(line["row"]["name"] == "Yf8=" && line["base64"].items == ["name"])
  }

  @Test(arguments: Engine.allCases)
  func aValueThatDoesNotOpenIsKeptAndNamed(_ engine: Engine) throws {
    let app = try Workspace(engine)
    try app.migrator("run")
    try app.execute("UPDATE customers SET name = email WHERE id = 2")
    let lines = try app.decryptedRows(exits: 1)
    #expect(lines.count == 20)
    #expect(lines[1]["unopened"]["name"] == "misplaced" && lines[1]["row"]["name"].text.contains("AES-GCM"))
    let output = try app.migrator("export --decrypt --yes --out again", exits: 1)
    #expect(output.json["problems"].each("row") == ["2"])
  }

  @Test(arguments: Engine.allCases)
  func aSignalLeavesNoFileAndNoRow(_ engine: Engine) throws {
    let app = try Workspace(engine, Fixture.customers(30_000) + "UPDATE customers SET name = NULL, email = NULL")
    try app.setPolicy("customers: {version_column: none, fields: [name]}")
    try app.migrator("run --no-snapshot")
    let target = try Workspace.target(engine, Fixture.emptyCustomers, for: app)
    let (files, empty) = (try app.folder.files(), try target.dump(.withState))
    for (workspace, line) in [(app, "export --out data"), (target, "import data")] {
      let command = try workspace.start(line)
      try command.awaitEvent("phase_started")
      command.process.send(SIGTERM)
      try command.finish(exits: 4, saying: "stopped; no")
    }
    #expect(try app.folder.files() == files)
    try target.expectDump(empty)
    #expect(try target.migrator("import data").json["counts"]["imported"] == 30_000)
  }
}
