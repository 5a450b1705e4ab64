import Testing

/// An import changes no value, now or at a rollback, doubles no row, and brings back no plaintext.
struct ImportedValueTests {
  private static let twins = "entries: {key_per: user_id, fields: {body: {into: body_ct}}}"

  private static func schema(_ type: String) -> String {
    "CREATE TABLE t (id integer PRIMARY KEY, who integer, v \(type));"
  }

  @Test(
    arguments: [
      (Engine.sqlite, "text", "'2020-01-01 10:11:12'", "date", nil),
      (.sqlite, "text", "'2020-01-01T10:11:12+05:00'", "timestamp", nil),
      (.sqlite, "real", "1.23456789012", "real", nil),
      (.sqlite, "text", "'hush, long'", "varchar(4)", nil), (.sqlite, "text", "'ééé'", "varchar(4)", "ééé"),
      (.sqlite, "text", #"'a\\b'"#, "bytea", nil), (.sqlite, "text", "'[1.23456789012]'", "real[]", nil),
      (.sqlite, "text", #"'["a b","c"]'"#, "text[]", #"{"a b",c}"#), (.sqlite, "real", "1.5", "numeric(5,2)", "1.50"),
      (.postgres, "numeric", "12345678901234567890.12", "numeric", nil), (.postgres, "text", "'007'", "string", nil),
      (.postgres, "real", "'NaN'", "real", nil), (.postgres, "numeric(5,2)", "1.5", "numeric", "1.5"),
    ] as [(Engine, String, String, String, String?)])
  func anEncryptedValueRollsBackExactlyOrIsRefused(
    _ from: Engine, was: String, value: String, type: String, text: String?
  ) throws {
    let source = try Workspace(
      from, Self.schema(was) + "INSERT INTO t VALUES (3, 1, \(value))",
      policy: "t: {key_per: who, fields: {v: {bind: row}}}")
    try source.migrator("run")
    let target = try Workspace.target(from == .sqlite ? .postgres : .sqlite, Self.schema(type), for: source)
    guard let text else { return try target.expectRefusal("import data", exits: 1, saying: "t.v, row 3") }
    try target.migrator("import data")
    try target.migrator("rollback")
    #expect(try target.text("SELECT v FROM t") == text)
  }

  @Test(
    arguments: [
      ("money", ["1.239", "007"], ["1.5": "$1.50", "-$1,234.50": "-$1,234.50"]),
      ("time", ["2020-01-01 10:00:00", "10:00:00+02", "now"], ["10:00": "10:00:00", "1:02:03.50 PM": "13:02:03.5"]),
      ("timetz", ["2020-01-01 10:00:00+02"], ["10:00+02:00": "10:00:00+02"]),
      ("time[]", [#"["10:00:00.123456789"]"#], [#"["10:00",null]"#: "{10:00:00,NULL}"]),
      ("varchar(3)[]", [#"["abcd"]"#], [#"{ "ab" }"#: "{ab}"]), ("money[]", ["{1.239}"], ["{1.2}": "{$1.20}"]),
      ("integer", ["007", "+44"], ["-7": "-7"]), ("numeric", ["007"], ["0.5e1": "5"]),
      ("timestamptz", ["now", "Tomorrow 10:00"], [:]), ("daterange", ["[today,)"], ["[2020-01-01,)": "[2020-01-01,)"]),
    ] as [(String, [String], [String: String])])
  func postgresDropsNoPartOfAText(type: String, refused: [String], kept: [String: String]) throws {
    for text in refused + kept.keys {
      let source = try Workspace(
        .sqlite, Self.schema("text") + "INSERT INTO t VALUES (3, 1, '\(text)')", policy: "t: {fields: [v]}")
      try source.migrator("run --no-snapshot")
      let target = try Workspace.target(.postgres, Self.schema(type), for: source)
      guard let printed = kept[text] else {
        try target.expectRefusal("import data", exits: 1, saying: "t.v, row 3")
        continue
      }
      try target.migrator("import data")
      try target.migrator("rollback")
      #expect(try target.text("SELECT v FROM t") == printed)
    }
  }

  @Test func theCheckLeavesNoPlaintextInTheServersLog() throws {
    let server = try PostgresServer(settings: ["log_statement = 'all'", "log_parameter_max_length_on_error = -1"])
    let source = try Workspace(
      .sqlite, Self.schema("text") + "INSERT INTO t VALUES (3, 1, 'hush:x')", policy: "t: {fields: [v]}")
    try source.migrator("run")
    for (type, status) in [("date", 1), ("tsvector", 1), ("char(6)", 0)] {
      let target = try Workspace(.postgres, Self.schema(type), policy: "t: {fields: [v]}", on: server)
      try source.migrator("export --out \(target.folder["data"])")
      try target.migrator("import data", exits: Int32(status))
    }
    #expect(try server.log().contains("COPY") && !server.log().contains(Fixture.secret))
  }

  @Test func anArrayComesBackFromSQLite() throws {
    let policy = "t: {fields: [who]}"
    let source = try Workspace(
      .postgres, Self.schema("text[]") + #"INSERT INTO t VALUES (3, 1, '{a,"b c",NULL}')"#, policy: policy)
    try source.migrator("run")
    let middle = try Workspace.target(.sqlite, Self.schema("text"), for: source)
    try middle.migrator("import data")
    let target = try Workspace.target(.postgres, Self.schema("text[]"), for: middle)
    try target.migrator("import data")
    #expect(try target.text("SELECT v FROM t") == #"{a,"b c",NULL}"#)
  }

  @Test func aRowidIsKeptAndNoRowIsDoubled() throws {
    let schema = "CREATE TABLE t (v text);"
    let source = try Workspace(
      .sqlite, schema + "INSERT INTO t (rowid, v) VALUES (4, 'hush'), (9, 'hush')", policy: "t: {fields: [v]}")
    try source.migrator("run")
    let target = try Workspace.target(.sqlite, schema, for: source)
    try target.migrator("import data")
    #expect(try target.lines("SELECT rowid FROM t") == ["4", "9"])
    try target.execute("VACUUM")
    try target.expectRefusal("import data", saying: "no key by which to tell")
    let numbered = try Workspace.target(.postgres, "CREATE TABLE t (id serial PRIMARY KEY, v text)", for: source)
    try numbered.migrator("import data")
    try numbered.expectRefusal("import data", saying: "no key by which to tell")
  }

  @Test func anOwnersRowsAreNumberedAfterTheOthers() throws {
    let (schema, policy) = ("CREATE TABLE t (who integer, v text);", "t: {key_per: who, fields: [v]}")
    let source = try Workspace(.sqlite, schema + "INSERT INTO t VALUES (1, 'hush')", policy: policy)
    try source.migrator("run")
    let target = try Workspace.target(
      .sqlite, schema + "INSERT INTO t VALUES (2, 'hush')", for: source, flags: "--owner 1")
    try target.setPolicy(policy)
    try target.migrator("import data", exits: 4, saying: "in plaintext")
    #expect(try target.lines("SELECT who FROM t ORDER BY rowid") == ["2", "1"])
    try target.expectRefusal("import data", saying: "t has rows of owner 1")
  }

  @Test(arguments: Engine.allCases)
  func plaintextDoesNotReturnBesideAnEmptiedTwin(_ engine: Engine) throws {
    let app = try Workspace(
      engine, Fixture.journal(), policy: Self.twins, on: engine == .postgres ? PostgresServer() : nil)
    try app.migrator("run")
    try app.execute("UPDATE entries SET body = 'hush, newer' WHERE id = 3")
    try app.migrator("export --out data")
    try app.migrator("finalize --yes --prefer ciphertext")
    try app.handOver(1)
    try app.migrator("keys forget --owner 2 --yes")
    try app.execute("DELETE FROM entries")
    try app.migrator("import data")
    #expect(try app.lines("SELECT id FROM entries WHERE body IS NOT NULL") == ["3"])

    try app.execute("UPDATE entries SET body = CASE WHEN id < 3 THEN 'hush' END")
    #expect(try app.migrator("verify", exits: 1).json["counts"]["twin_refilled"] == 2)
    try app.migrator("finalize --yes", exits: 1, saying: "found 2 twin refilled")
  }

  @Test(arguments: Engine.allCases)
  func aForgottenOwnersPlaintextIsRefused(_ engine: Engine) throws {
    let app = try Workspace(
      engine, Fixture.journal(), policy: "entries: {key_per: user_id, fields: [body]}",
      on: engine == .postgres ? PostgresServer() : nil)
    for name in ["keyless", "keyed"] {
      try app.migrator("run --batch-size 1 --max-batches 1", exits: 4, saying: "--max-batches was reached")
      try app.migrator("export --out \(name)")
    }
    try app.migrator("run")
    try app.migrator("finalize --yes")
    try app.migrator("keys forget --owner 2 --yes")
    try app.execute("DELETE FROM entries")
    try app.expectRefusal(
      "import keyless", exits: 1, saying: "entries.body, row 2: the export has plaintext of owner 2")
    try app.expectRefusal("import keyed", exits: 1, saying: "entries.body, row 5: the export has plaintext of owner 2")

    try app.execute("INSERT INTO entries (id, user_id, body) VALUES (20, 2, 'hush new')")
    try app.migrator("run")
    try app.expectRefusal("import keyless", exits: 1, saying: "row 2: the export has plaintext of owner 2")
  }

  @Test(arguments: Engine.allCases, ["body", "{body: {into: body_ct}}"])
  func aHandedOverOwnersPlaintextIsRefused(_ engine: Engine, field: String) throws {
    let app = try Workspace(
      engine, Fixture.journal(), policy: "entries: {key_per: user_id, fields: [\(field)]}",
      on: engine == .postgres ? PostgresServer() : nil)
    try app.migrator("run")
    for (name, row) in [("keyless", "10, 4"), ("keyed", "11, 1")] {
      try app.execute("INSERT INTO entries (id, user_id, body) VALUES (\(row), 'hush late')")
      try app.migrator("export --out \(name)")
      try app.migrator("run")
    }
    try app.migrator("finalize --yes")
    for owner in [1, 4] { try app.handOver(owner) }
    try app.execute("INSERT INTO entries (id, user_id, body) VALUES (12, 1, 'hush later')")
    try app.migrator("export --out since")
    try app.execute("DELETE FROM entries")
    try app.expectRefusal("import keyless", exits: 1, saying: "row 10: the export has plaintext of owner 4")
    try app.expectRefusal("import keyed", exits: 1, saying: "row 11: the export has plaintext of owner 1")
    #expect(try app.migrator("import since", exits: 4).json["counts"]["plaintext"] == 1)
  }
}
