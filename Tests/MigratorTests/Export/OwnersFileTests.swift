import Foundation
import MigrationEngine
import StoreAPI
import Testing

@testable import FieldCrypto
@testable import Transfer

/// What an owner's file holds, and what a database lets it do.
struct OwnersFileTests {
  private static let entriesOnly = "entries: {key_per: user_id, fields: [body]}"
  private static let withoutMainKey: [String: String?] = ["MIGRATOR_KEY": nil]

  /// A target with the file of owner 1 as `data`, and their data key as `own.key`.
  private func target(_ engine: Engine, policy: String = Fixture.journalPolicy) throws -> (Workspace, EncryptionKey) {
    let source = try Workspace(.sqlite, Fixture.journal(), policy: policy)
    try source.migrator("run")
    let target = try Workspace.target(engine, Fixture.emptyJournal, for: source, flags: "--owner 1")
    let key = try source.keyRow(of: 1).unwrap(with: FieldKeys(EncryptionKey(text: Fixture.key)))
    try target.folder.write(key.withBytes { Data($0).base64EncodedString() }, to: "own.key")
    return (target, key)
  }

  private func reader(of app: Workspace, key: EncryptionKey) throws -> ExportReader {
    try ExportReader("data", from: OpenFile(reading: app.folder["data"]).read) { _ in key }
  }

  @Test(arguments: Engine.allCases)
  func anOwnerGetsNoRowOfAnIDThatOnlyComparesEqual(_ engine: Engine) throws {
    let type = engine.either(sqlite: "text COLLATE NOCASE", postgres: "text")
    let schema = """
      CREATE TABLE a (id integer PRIMARY KEY, user_id integer, body text);
      CREATE TABLE b (id integer PRIMARY KEY, user_id \(type), body text);
      INSERT INTO a VALUES (1, 7, 'hush 7'); INSERT INTO b VALUES (1, '7', 'hush 7'), (2, '007', 'hush 007');
      """
    let policy = "a: {key_per: user_id, fields: [body]}, b: {key_per: user_id, fields: [body]}"
    let app = try Workspace(engine, schema, policy: policy)
    try app.migrator("run")
    #expect(try app.decryptedRows("--owner 007").map { $0["row"]["body"] } == ["hush 007"])
    #expect(try app.migrator("export --owner 007 --out data").json["counts"]["exported"] == 1)
    #expect(try app.migrator("rollback --owner 007").json["counts"]["decrypted"] == 1)
    guard engine == .sqlite else { return }
    try app.execute("INSERT INTO b (id, user_id, body) VALUES (3, 'Bob', 'hush Bob'), (4, 'bob', 'hush bob')")
    #expect(try app.decryptedRows("--owner bob").map { $0["row"]["id"] } == [4])
  }

  @Test func anOwnerWithNoKeyAndNoRowsIsAMistake() throws {
    let app = try Workspace(.sqlite, Fixture.journal(), policy: Fixture.journalPolicy)
    try app.migrator("run")
    try app.expectRefusal("export --owner 99 --decrypt --yes --out rows", saying: "no key and no rows")
    #expect(!app.folder.has("rows"))
  }

  @Test func aTableThatNoRunHasReachedIsNamed() throws {
    let app = try Workspace(.sqlite, Fixture.journal(), policy: Self.entriesOnly)
    try app.migrator("run")
    try app.setPolicy(Fixture.journalPolicy)
    for flags in ["--out all", "--out own --owner 1"] {
      let warnings = try app.migrator("export \(flags)").events("warning")
      #expect(warnings.map { [$0["code"], $0["table"]] } == [["table_not_exported", "photos"]])
    }
  }

  @Test(arguments: Engine.allCases)
  func anOwnersOwnKeyIsEnoughAndMakesNoMainKey(_ engine: Engine) throws {
    let (target, key) = try target(engine)
    #expect(try reader(of: target, key: key).manifest.key == nil)
    try target.migrator("import data --key-file own.key", environment: Self.withoutMainKey)
    let meta = engine.either(sqlite: "migrator_meta", postgres: "migrator.meta")
    #expect(try target.int("SELECT count(*) FROM \(meta) WHERE name = 'key'") == 0)
    try target.setPolicy(Fixture.journalPolicy)
    func asOwner(_ command: String) throws -> JSON {
      try target.migrator("\(command) --owner 1 --key-file own.key", environment: Self.withoutMainKey).json["counts"]
    }
    #expect(
      try [asOwner("verify")["sealed"], asOwner("rollback")["decrypted"], asOwner("run")["encrypted"]] == [4, 4, 4])
    try target.migrator("run")
    #expect(try asOwner("verify")["sealed"] == 4)
  }

  @Test(arguments: Engine.allCases)
  func itReachesOnlyWhatTheOperatorHasGivenToOwners(_ engine: Engine) throws {
    let (target, _) = try target(engine)
    for (photos, words) in [
      ("", "has the table photos"), (", photos: {fields: [caption]}", "has the table photos"),
      (", photos: {key_per: id, fields: [caption]}", "has the table photos"),
      (", photos: {key_per: owner, fields: {caption: {into: twin}}}", "in another way"),
    ] {
      try target.setPolicy(Self.entriesOnly + photos)
      try target.expectRefusal("import data", saying: words)
    }
    try target.setPolicy(Self.entriesOnly)
    try target.migrator("run")
    try target.folder.remove("migrator.yaml")
    try target.expectRefusal("import data", saying: "has the table photos")
    try target.setPolicy(Fixture.journalPolicy)
    #expect(try target.migrator("import data").json["counts"]["imported"] == 4)
  }

  @Test func itsConditionIsNeverTaken() throws {
    let (target, _) = try target(.sqlite, policy: "entries: {key_per: user_id, fields: {body: {when: 'id <> 4'}}}")
    try target.migrator("import data")
    #expect(try !target.lines("SELECT record FROM migrator_tables").joined().contains("id <> 4"))
    #expect(try target.migrator("verify").json["counts"]["sealed"] == 2)
  }

  /// Writes `data` again as `made`, as its owner could.
  private func rewrite(in app: Workspace, key: EncryptionKey, _ change: (inout ProtectedTable) -> Void) throws {
    let file = try reader(of: app, key: key)
    var (manifest, bytes) = (file.manifest, Data())
    change(&manifest.tables[0].record)
    let writer = try ExportWriter(file.header, key: key) { bytes += $0 }
    try writer.write(.manifest, manifest)
    try writer.write(.section, ExportFormat.Section(table: 0))
    while case .row(let cells, _) = try file.next() { try writer.write(row: cells) }
    try writer.finish()
    try app.folder.write(bytes, to: "made")
  }

  @Test(arguments: Engine.allCases)
  func itBindsValuesAsThePolicyWould(_ engine: Engine) throws {
    let policy = "entries: {key_per: user_id, fields: {body: {bind: row}}}"
    let (target, key) = try target(engine, policy: policy)
    try target.setPolicy(policy)
    try target.execute(
      "ALTER TABLE entries ADD role integer NOT NULL DEFAULT 0; CREATE UNIQUE INDEX one ON entries (role)")
    try rewrite(in: target, key: key) { $0.fields[0].context = "other.body" }
    try target.expectRefusal("import made", saying: "another context")
    try rewrite(in: target, key: key) { ($0.key, $0.fields[0].rowKey) = (["role"], ["role"]) }
    try target.expectRefusal("import made", saying: "another row key")
    try target.execute("DROP INDEX one")
    try target.migrator("import data")
    #expect(try target.migrator("verify").json["counts"]["sealed"] == 3)
  }

  @Test(arguments: Engine.allCases)
  func itsTypeOfADroppedColumnIsNeverTaken(_ engine: Engine) throws {
    let source = try Workspace.finalizedJournal(
      .sqlite, policy: "entries: {key_per: user_id, fields: {body: {into: twin}}}")
    try source.migrator("finalize --yes --drop-columns")
    let target = try Workspace.target(
      engine, Fixture.emptyJournal + "; ALTER TABLE entries RENAME body TO twin", for: source, flags: "--owner 1")
    let key = try source.keyRow(of: 1).unwrap(with: FieldKeys(EncryptionKey(text: Fixture.key)))
    try rewrite(in: target, key: key) {
      $0.fields[0].originalType = ColumnType(sql: "text; SELECT 42", base: "SELECT 42")
    }
    try target.migrator("import made")
    let tables = engine.either(sqlite: "migrator_tables", postgres: "migrator.tables")
    #expect(try !target.text("SELECT record FROM \(tables)").contains("SELECT 42"))
    try target.execute("ALTER TABLE entries ADD body text")
    try target.migrator("rollback")
    #expect(try target.text("SELECT body FROM entries WHERE id = 4") == "hush entry 4")
  }

  @Test func itHoldsNothingOfAnotherOwners() throws {
    let (target, key) = try target(.sqlite, policy: Self.entriesOnly)
    let file = try reader(of: target, key: key)
    func expectRefusal(
      _ words: String, exits: Int32 = 2, header: ExportFormat.Header? = nil, manifest: ExportFormat.Manifest? = nil,
      _ add: (ExportWriter) throws -> Void = { _ in }
    ) throws {
      var bytes = Data()
      let writer = try ExportWriter(header ?? file.header, key: key) { bytes += $0 }
      try writer.write(.manifest, manifest ?? file.manifest)
      try add(writer)
      try writer.finish()
      try target.folder.write(bytes, to: "made")
      try target.expectRefusal(
        "import made --key-file own.key", exits: exits, saying: words, environment: Self.withoutMainKey)
    }
    let other = try WrappedOwnerKey(wrapping: EncryptionKey.generate(), owner: "2", under: key)
    try expectRefusal("holds a key") { try $0.write(.ownerKey, ExportFormat.OwnerKey(other)) }
    try expectRefusal("as destroyed") { try $0.write(.erasure, Erasure(id: EncryptionKey.generate().id)) }
    try expectRefusal("altered", exits: 1, header: .init(kid: key.id, owner: .init(other)))
    for owner in [Value(text: "2"), nil] {
      try expectRefusal("entries, row 5") {
        try $0.write(.section, ExportFormat.Section(table: 0))
        try $0.write(row: [Value(text: "5"), owner, nil, Value(text: "0")])
      }
    }
    var manifest = file.manifest
    manifest.tables[0].columns[0].name = "USER_ID"
    try expectRefusal("two columns", exits: 1, manifest: manifest)
  }
}
