import Testing

struct BlindIndexTests {
  private static let policy = "customers: {fields: {email: {lookup: {normalize: [trim, casefold]}}}}"

  @Test(arguments: Engine.allCases)
  func lookupPrintsWhatFindsTheRow(_ engine: Engine) throws {
    let rows =
      "UPDATE customers SET email = 'ADA@example.com' WHERE id = 4; UPDATE customers SET email = NULL WHERE id = 5"
    let app = try Workspace(engine, Fixture.customers() + rows, policy: Self.policy)
    try app.expectRoundTrip(sealing: 19) {
      let index = try app.migrator("lookup customers.email", input: " Ada@Example.com\r\n").json["index"].text
      #expect(index == "8a00d30b7db0b65628045e27f1641a8e5d91d14191428f78b43c691dc455a254")
      #expect(try app.lines("SELECT id FROM customers WHERE email_bidx = '\(index)'") == ["4"])
      #expect(try app.lines("SELECT id FROM customers WHERE email_bidx IS NULL") == ["5"])
      #expect(try app.dump().lines.contains { $0.contains("CREATE INDEX") && $0.contains("email_bidx") })
      try app.migrator("lookup customers.name", exits: 2, saying: "not an encrypted field", input: "hush\n")
    }
  }

  @Test(arguments: Engine.allCases, ["(email)", "(lower(email))", "(kind, email)", "(email) WHERE kind = 'public'"])
  func uniquenessMovesToTheBlindIndex(_ engine: Engine, shape: String) throws {
    let app = try Workspace(
      engine, Fixture.customers() + "CREATE UNIQUE INDEX one ON customers \(shape)", policy: Self.policy)
    try app.expectRoundTrip(sealing: 20) {
      let copy = { (kind: String) in
        try app.execute(
          """
          INSERT INTO customers (id, kind, email, email_bidx)
          SELECT 99, '\(kind)', '\(Fixture.sealed("hush1@example.com", for: "customers.email"))', email_bidx
          FROM customers WHERE id = 1;
          DELETE FROM customers WHERE id = 99
          """)
      }
      let error = try #require(throws: SQLError.self) { try copy("public") }
      #expect(error.message.lowercased().contains("unique"))
      if shape.contains("kind") { try copy("private") }
    }
  }

  @Test(arguments: Engine.allCases)
  func aStaleIndexIsAFaultThatRunRepairs(_ engine: Engine) throws {
    let app = try Workspace(engine, policy: Self.policy)
    try app.migrator("run")
    let good = try app.dump()
    try app.execute("UPDATE customers SET email_bidx = CASE id WHEN 1 THEN 'wrong' END WHERE id < 3")
    #expect(try app.migrator("verify", exits: 1).problems == ["stale_index email 1", "stale_index email 2"])
    try app.migrator("run")
    try app.expectDump(good)
  }

  @Test(arguments: Engine.allCases)
  func aCollisionDuringARunIsReportedByRow(_ engine: Engine) throws {
    let app = try Workspace(
      engine, Fixture.customers() + "CREATE UNIQUE INDEX one ON customers (email)", policy: Self.policy)
    try app.migrator("run --batch-size 5 --max-batches 1", exits: 4, saying: "--max-batches was reached")
    try app.execute("UPDATE customers SET email = 'hush1@example.com' WHERE id = 12")
    let problems = try app.migrator("run --batch-size 5", exits: 1).json["problems"]
    #expect(problems.each("kind") == ["rejected"] && problems.each("row") == ["12"])
    #expect(try app.dump().sealed == 19)
  }

  @Test(arguments: Engine.allCases)
  func aLookupMayBeAddedToAnEncryptedField(_ engine: Engine) throws {
    let app = try Workspace(engine, policy: "customers: {fields: [email]}")
    try app.expectRoundTrip(sealing: 20) {
      try app.setPolicy(Self.policy)
      try app.migrator("run")
      #expect(try app.int("SELECT count(DISTINCT email_bidx) FROM customers") == 20)
    }
  }
}
