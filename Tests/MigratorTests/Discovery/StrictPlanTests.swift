import Testing

struct StrictPlanTests {
  @Test(arguments: Engine.allCases)
  func aNewSensitiveColumnBlocksUntilItIsMentioned(_ engine: Engine) throws {
    let app = try Workspace(engine)
    try app.migrator("plan --strict")
    try app.execute("ALTER TABLE customers ADD ssn text; CREATE TABLE leads (id integer PRIMARY KEY, phone text)")
    try app.migrator("plan")
    let blockers = try app.migrator("plan --strict", exits: 3).json["blockers"]
    #expect(blockers.each("code") == ["unlisted_sensitive_column", "unlisted_sensitive_column"])
    #expect(blockers.each("column") == ["ssn", "phone"])
    #expect(blockers[0]["remedy"].text.contains("`sensitivity: low`"))
    try app.setPolicy("customers: {fields: [name, email, ssn]}, leads: {fields: {phone: {sensitivity: low}}}")
    #expect(try !app.migrator("plan --strict").warnings.contains("unlisted_sensitive_column"))
  }

  @Test(arguments: Engine.allCases)
  func aColumnThatCannotBeEncryptedBlocksUntilACommentNamesIt(_ engine: Engine) throws {
    let app = try Workspace(
      engine, Fixture.customers() + "CREATE TABLE bounces (email text PRIMARY KEY, again text REFERENCES bounces)")
    let remedy = try app.migrator("plan --strict", exits: 3).json["blockers"][0]["remedy"].text
    #expect(remedy.contains("`# Blocked: bounces.email`"))
    try app.folder.write(app.folder.text("migrator.yaml") + "# Blocked: bounces.email#2\n", to: "migrator.yaml")
    try app.migrator("plan --strict", exits: 3, saying: "the plan has 1 blocker")
    try app.folder.write(
      app.folder.text("migrator.yaml") + "  # Blocked: bounces.email  # accepted \r\n", to: "migrator.yaml")
    #expect(try app.migrator("plan --strict").warnings.contains("unlisted_sensitive_column"))
  }

  @Test(arguments: Engine.allCases)
  func anUnfinishedMigrationHidesNoNewColumn(_ engine: Engine) throws {
    let app = try Workspace(engine)
    try app.migrator("run --batch-size 5 --max-batches 1", exits: 4, saying: "--max-batches was reached")
    try app.execute("ALTER TABLE customers ADD ssn text")
    #expect(try app.migrator("plan --strict", exits: 3).json["blockers"].each("column") == ["ssn"])
    #expect(try app.migrator("init --policy new.yaml").json["columns"].each("status").last == "listed")
  }

  @Test(arguments: Engine.allCases)
  func anEncryptedFieldMayNotLeaveThePolicyUnremarked(_ engine: Engine) throws {
    let app = try Workspace(engine, policy: "customers: {fields: [name, kind, email: {into: e, lookup: {}}]}")
    try app.migrator("run")
    try app.migrator("plan --strict")
    try app.setPolicy("customers: {fields: [name, email: {into: e, lookup: {}}]}")
    #expect(try app.migrator("plan --strict", exits: 3).json["blockers"].each("column") == ["kind"])
  }

  @Test func aDumpWillDo() throws {
    let app = try Workspace(.sqlite)
    try app.folder.write(Fixture.customers(), to: "old.sql")
    try app.folder.write(Fixture.customers() + "ALTER TABLE customers ADD iban text;", to: "new.sql")
    try app.migrator("plan --strict --database old.sql")
    #expect(try app.migrator("plan --strict --database new.sql", exits: 3).blockers == ["unlisted_sensitive_column"])
  }
}
