import Testing

struct OrderAndTierTests {
  @Test(arguments: Engine.allCases) func theRowsThatComeFirstDoSoAcrossStops(_ engine: Engine) throws {
    let app = try Workspace(engine, Fixture.customers(400), policy: "customers: {first: id > 250, fields: [name]}")
    let before = try app.dump()
    for _ in 0..<2 { try app.migrator("run --max-batches 1", exits: 4) }
    #expect(try app.text("SELECT min(id) || ' ' || count(*) FROM customers WHERE name NOT LIKE 'hush%'") == "251 150")
    try app.migrator("run")
    #expect(try app.dump().sealed == 400)
    try app.migrator("rollback")
    try app.expectDump(before)
  }

  @Test(arguments: Engine.allCases) func aTiersKeyOpensItsOwnFieldsAloneAndRotates(_ engine: Engine) throws {
    let app = try Workspace(engine)
    app.settings += "\nkey_per_tier: true"
    try app.setPolicy("customers: {fields: [name: {sensitivity: medium}, email]}")
    let before = try app.dump()
    func opens(_ column: String, with key: String) throws -> Bool {
      try app.migrator(
        "decrypt --field customers.\(column)", exits: nil,
        environment: ["MIGRATOR_KEY": key, "MIGRATOR_DATABASE": nil, "MIGRATOR_POLICY": nil],
        input: app.text("SELECT \(column) FROM customers WHERE id = 1"),
        through: ["sh", "-c", "\"$@\" >/dev/null", "sh"]
      ).status == 0
    }
    try app.migrator("run")
    let medium = try app.exportedKey("--tier medium")
    #expect(try opens("name", with: medium) && !opens("email", with: medium))
    try app.writeNewKey()
    try app.migrator("rotate --new-key-file new.key")
    app.environment["MIGRATOR_KEY"] = Fixture.otherKey
    #expect(try !opens("name", with: medium) && opens("name", with: app.exportedKey("--tier medium")))
    try app.migrator("verify")
    try app.migrator("rollback")
    try app.expectDump(before)
  }

  @Test(arguments: Engine.allCases) func anEncryptedTableGainsOwners(_ engine: Engine) throws {
    let app = try Workspace(engine, Fixture.journal(), policy: "entries: {fields: [body]}")
    let bodies = "SELECT body FROM entries ORDER BY id"
    let before = try app.lines(bodies)
    try app.migrator("run")
    try app.setPolicy("entries: {key_per: user_id, fields: [body]}")
    try app.migrator("run")
    #expect(try app.entries(under: .init(parsing: app.exportedKey("--owner 2").utf8)) == [2, 5, 8])
    #expect(try app.entries(under: .init(parsing: Fixture.key.utf8)) == [])
    try app.migrator("verify")
    try app.migrator("rollback --all")
    #expect(try app.lines(bodies) == before)
  }
}
