import Testing

struct DocumentTests {
  private static let vault =
    #"[ {"title":"Bank", "password":"hush\u00e9\/", "n":1.50},{"title":"Pin","password":1234} ]"#
  private static let policy = #"t: {fields: {doc: {paths: ["$[*].password"]}}}"#

  private func workspace(_ engine: Engine, type: String = "text") throws -> Workspace {
    let value =
      type == "bytea"
      ? "convert_to('\(Self.vault)', 'UTF8')" : type == "blob" ? "CAST('\(Self.vault)' AS blob)" : "'\(Self.vault)'"
    let sql = "CREATE TABLE t (id integer PRIMARY KEY, doc \(type)); INSERT INTO t VALUES (1, \(value)), (2, NULL)"
    return try Workspace(engine, sql, policy: Self.policy)
  }

  @Test(arguments: [
    (Engine.sqlite, "text"), (.sqlite, "blob"), (.postgres, "varchar(100)"), (.postgres, "json"), (.postgres, "jsonb"),
    (.postgres, "bytea"),
  ])
  func onlyTheChosenValuesChangeAndAllComeBack(_ engine: Engine, type: String) throws {
    let app = try workspace(engine, type: type)
    let before = try app.dump()
    try app.migrator("run --dry-run")
    try app.migrator("run")
    let stored = try app.text("SELECT \(type == "bytea" ? "convert_from(doc, 'UTF8')" : "doc") FROM t WHERE id = 1")
    #expect(stored.contains("Bank") && stored.contains("1.50") && !stored.contains("hush") && !stored.contains(":1234"))
    if type.hasPrefix("json") {
      #expect(try app.text("SELECT pg_typeof(doc), doc -> 1 ->> 'title' FROM t WHERE id = 1") == "\(type)|Pin")
    }
    try app.migrator("verify")
    try app.migrator("rollback")
    try app.expectDump(before)
  }

  @Test(arguments: Engine.allCases)
  func anItemAddedInPlaintextIsCaughtUpOrKept(_ engine: Engine) throws {
    let app = try workspace(engine)
    let append = #"UPDATE t SET doc = substr(doc, 1, length(doc) - 1) || ',{"password":"hush new"}]'"#
    try app.migrator("run")
    try app.execute(append)
    #expect(try app.migrator("verify", exits: 1).problems == ["plaintext doc 1"])
    try app.migrator("run")
    try app.execute(append)
    try app.migrator("rollback")
    #expect(
      try app.text("SELECT doc FROM t WHERE id = 1") == Self.vault.dropLast()
        + String(repeating: #",{"password":"hush new"}"#, count: 2) + "]")
  }

  @Test(arguments: Engine.allCases)
  func aDocumentThatIsNotJSONIsNamed(_ engine: Engine) throws {
    let app = try workspace(engine)
    try app.execute("UPDATE t SET doc = 'hush, not JSON' WHERE id = 2")
    let before = try app.dump()
    #expect(try app.migrator("run", exits: 1).problems == ["malformed doc 2"])
    try app.migrator("rollback")
    try app.expectDump(before)
  }

  @Test func pathsThatSelectNothingAreNotPassedOverInSilence() throws {
    let app = try workspace(.sqlite)
    try app.setPolicy(#"t: {fields: {doc: {paths: ["$[*].Password"]}}}"#)
    #expect(try app.migrator("run").warnings.contains("unmatched_paths"))
    try app.setPolicy(#"t: {fields: {doc: {paths: ["$[*].Password", "$[*].password"]}}}"#)
    #expect(try app.migrator("run").json["counts"]["encrypted"] == 1)
    try app.migrator(
      "encrypt --field t.doc", exits: 1, saying: "select nothing in this document", input: #"[{"PASSWORD":"hush"}]"#)
  }

  @Test(arguments: Engine.allCases)
  func aForeignValueHoldsUpNeitherItsNeighboursNorARollback(_ engine: Engine) throws {
    let app = try workspace(engine)
    let foreign = #",{"password":"{\"v\":2,\"alg\":\"x\",\"iv\":\"\",\"ct\":\"\",\"tag\":\"\"}"}]"#
    try app.migrator("run")
    try app.execute("UPDATE t SET doc = substr(doc, 1, length(doc) - 1) || '\(foreign)'")
    #expect(try app.migrator("verify", exits: 1).problems == ["foreign doc 1"])
    try app.migrator("rollback")
    #expect(try app.text("SELECT doc FROM t WHERE id = 1") == Self.vault.dropLast() + foreign)

    let before = try app.dump()
    try app.migrator("run", exits: 1, saying: "1 foreign")
    #expect(try app.migrator("run --assume-plaintext").json["counts"]["encrypted"] == 1)
    try app.migrator("rollback")
    try app.expectDump(before)
  }
}
