import Testing

/// What happens as the policy and the schema change over time.
struct MigrationHistoryTests {
  private static let twoTables =
    Fixture.customers(5) + """
      CREATE TABLE notes (id integer PRIMARY KEY, body text);
      INSERT INTO notes SELECT i, 'hush note ' || i FROM \(Fixture.numbers(3));
      """

  /// Migration 1 has the names, and migration 2 the emails and the notes.
  private func twoMigrations(_ engine: Engine) throws -> (app: Workspace, plain: Dump, afterFirst: Dump) {
    let app = try Workspace(engine, Self.twoTables, policy: "customers: {fields: [name]}")
    let plain = try app.dump()
    try app.migrator("run")
    let afterFirst = try app.dump()
    try app.setPolicy("customers: {fields: [name, email]}, notes: {fields: [body]}")
    let second = try app.migrator("run").json
    #expect(second["migration"] == 2 && second["counts"]["encrypted"] == 8)
    return (app, plain, afterFirst)
  }

  @Test(arguments: Engine.allCases)
  func rollbackTypedTwiceUndoesOnlyTheLatestMigration(_ engine: Engine) throws {
    let (app, plain, afterFirst) = try twoMigrations(engine)
    try app.migrator("rollback")
    try app.expectDump(afterFirst)
    #expect(try app.migrator("rollback").json["hint"].text.contains("--migration 1"))
    try app.expectDump(afterFirst)
    try app.migrator("rollback --migration 1")
    try app.expectDump(plain)
  }

  @Test(arguments: Engine.allCases)
  func anOlderMigrationIsUndoneAloneAndTheVersionColumnStays(_ engine: Engine) throws {
    let (app, plain, _) = try twoMigrations(engine)
    try app.migrator("rollback --migration 1")
    #expect(try app.text("SELECT name, encryption_version FROM customers WHERE id = 1") == "hush name 1|1")
    #expect(try app.migrator("verify").json["counts"]["sealed"] == 8)
    try app.migrator("rollback")
    try app.expectDump(plain)
  }

  @Test(arguments: Engine.allCases)
  func tableNarrowsARollback(_ engine: Engine) throws {
    let (app, plain, _) = try twoMigrations(engine)
    try app.migrator("rollback --table notes")
    #expect(try app.text("SELECT * FROM notes WHERE id = 1") == "1|hush note 1")
    #expect(try app.dump().sealed == 10)
    try app.migrator("rollback --all")
    try app.expectDump(plain)
  }

  @Test(arguments: Engine.allCases)
  func purgeLeavesNoTraceOfMigrator(_ engine: Engine) throws {
    let app = try Workspace(engine)
    let pristine = try app.dump(.withState)
    try app.migrator("run")
    try app.migrator("rollback --purge", exits: 2, saying: "removes all of migrator's state")
    try app.migrator("rollback --purge --all --table customers", exits: 2, saying: "cannot be used with --table")
    #expect(try app.dump().sealed == 40)
    try app.migrator("rollback --all --purge")
    try app.expectDump(pristine)
    #expect(try app.snapshots() == [])
  }

  @Test(arguments: Engine.allCases)
  func aFieldTakenOutOfThePolicyStaysEncrypted(_ engine: Engine) throws {
    let app = try Workspace(engine)
    try app.expectRoundTrip(sealing: 40) {
      try app.setPolicy("customers: {fields: [name]}")
      #expect(try app.migrator("plan").warnings.contains("field_not_listed"))
      try app.migrator("run")
      #expect(try app.dump().sealed == 40)
    }
  }

  @Test(arguments: Engine.allCases)
  func aPolicyThatChangesUnderAnUnfinishedMigrationIsRefused(_ engine: Engine) throws {
    let app = try Workspace(engine, policy: "customers: {fields: [name]}")
    try app.migrator("run --batch-size 5 --max-batches 1", exits: 4, saying: "--max-batches was reached")
    let stopped = try app.dump(.withState)
    try app.setPolicy(Fixture.customersPolicy)
    #expect(try app.migrator("run", exits: 3).blockers == ["policy_changed"])
    try app.setPolicy("customers: {fields: {name: {bind: row}}}")
    #expect(try app.migrator("run", exits: 3).blockers == ["field_changed"])
    try app.expectDump(stopped)
  }

  @Test(arguments: Engine.allCases)
  func aRenamedTableAndColumnAreFoundThroughRenamedFrom(_ engine: Engine) throws {
    let renames = "ALTER TABLE customers RENAME COLUMN email TO mail; ALTER TABLE customers RENAME TO clients"
    let expected = try Workspace(engine, Fixture.customers() + renames).dump()
    let app = try Workspace(engine)
    try app.migrator("run")
    try app.execute(renames)
    #expect(try app.migrator("verify", exits: 1).warnings.contains("missing_object"))
    try app.setPolicy("clients: {renamed_from: customers, fields: [name, {mail: {renamed_from: email}}]}")
    #expect(try app.migrator("verify").json["counts"]["sealed"] == 40)
    try app.migrator("rollback")
    try app.expectDump(expected)
  }

  @Test(arguments: Engine.allCases)
  func aDroppedTableIsForgottenOnlyWhenAsked(_ engine: Engine) throws {
    let (app, _, _) = try twoMigrations(engine)
    try app.execute("DROP TABLE notes")
    try app.folder.remove("migrator.yaml")
    #expect(try app.migrator("rollback --all", exits: 3).blockers == ["missing_object"])
    try app.migrator("rollback --all --forget")
    try app.expectDump(Workspace(engine, Fixture.customers(5)).dump())
  }

  @Test(arguments: Engine.allCases)
  func anotherKeyMayBeUsedOnceNothingIsEncrypted(_ engine: Engine) throws {
    let app = try Workspace(engine)
    try app.expectRoundTrip(sealing: 40)
    app.environment["MIGRATOR_KEY"] = Fixture.otherKey
    #expect(try app.migrator("run").json["counts"]["encrypted"] == 40)
  }
}
