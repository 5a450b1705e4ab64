import Testing

struct MoneyTests {
  @Test(
    arguments: [("ja_JP", "5000"), ("en_US", "-1234.50"), ("ar_KW", "0.125")], ["v", "sealed"])
  func anAmountIsSealedAsItsNumber(currency: (locale: String, amount: String), stored: String) throws {
    let locales = try PostgresServer.ownedFolder()
    let name = "\(currency.locale).UTF-8"
    try Subprocess.check(["localedef", "-i", currency.locale, "-f", "UTF-8", locales[name]])
    let server = try PostgresServer()
    try server.crash()
    try server.start(through: ["env", "LOCPATH=\(locales.path):/usr/lib/locale"])
    let app = try Workspace(
      .postgres, "", policy: "t: {fields: {v: {\(stored == "v" ? "" : "into: sealed")}}}", on: server)
    try app.execute("ALTER DATABASE \(app.name) SET lc_monetary = '\(name)'")
    try app.execute(
      "CREATE TABLE t (id int PRIMARY KEY, v money DEFAULT 3); INSERT INTO t VALUES (1, \(currency.amount)), (2, NULL)")
    try app.migrator("run")
    let envelope = try #require(try app.query("SELECT \(stored) FROM t WHERE id = 1").values.first?[0])
    #expect(try Fixture.format(nil).opened(envelope)?.text == currency.amount)
    try app.migrator("finalize --yes")
    try app.migrator("rollback")
    #expect(try app.lines("SELECT v::numeric FROM t ORDER BY id") == [currency.amount, "NULL"])
  }
}
