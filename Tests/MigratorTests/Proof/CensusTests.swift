import Testing

/// No key is given up, and nothing is called unencrypted, while ciphertext lies in a column that no policy lists.
struct CensusTests {
  private static let copies = [
    "CREATE TABLE archive AS SELECT id, secret FROM people",
    "CREATE TABLE archive AS SELECT id, 'was ' || secret AS secret FROM people WHERE id = 3",
    #"CREATE TABLE archive AS SELECT id, '{"old":"' || replace(secret, '"', '\"') || '"}' AS secret FROM people WHERE id = 3"#,
    #"CREATE TABLE archive AS SELECT id, replace(secret, '"kid":"adc96becf40c1fd1",', '') AS secret FROM people WHERE id = 3"#,
  ]

  @Test(arguments: Engine.allCases, copies)
  func aCopyKeepsTheOldKeyInUse(_ engine: Engine, copy: String) throws {
    let app = try Workspace.people(engine)
    try app.migrator("run")
    try app.execute(copy)
    try app.writeNewKey()
    let rotation = try app.migrator("rotate --new-key-file new.key", exits: 1)
    #expect(rotation.warnings.contains("unlisted_ciphertext") && rotation.standardError.contains("archive.secret"))
    #expect(try app.migrator("status").json["keys"].each("status") == ["rotating", "current"])
    try app.migrator("rotate --new-key-file new.key --ignore-unlisted")
    #expect(try app.migrator("status").json["keys"].each("status") == ["retired", "current"])
  }

  @Test(arguments: copies.dropFirst().dropLast())
  func assumingPlaintextHidesNoAuthenticValueFromIt(copy: String) throws {
    let app = try Workspace.people(.sqlite)
    try app.migrator("run")
    try app.execute(copy)
    try app.setPolicy("people: {fields: [secret]}, archive: {fields: [secret]}")
    try app.migrator("run --assume-plaintext")
    #expect(try app.migrator("rollback --all --purge", exits: 1).warnings.contains("unlisted_ciphertext"))
  }

  @Test(arguments: Engine.allCases)
  func aPurgeKeepsTheOnlyKeyUntilTheCopyIsAdoptedAndRolledBack(_ engine: Engine) throws {
    let app = try Workspace.people(engine)
    _ = try app.wrapKey()
    try app.migrator("run")
    try app.execute(
      "CREATE TABLE archive (id integer PRIMARY KEY, secret text); INSERT INTO archive SELECT id, secret FROM people")
    for flags in ["", "--forget"] {
      #expect(try app.migrator("rollback --all --purge \(flags)", exits: 1).standardError.contains("archive.secret"))
    }
    #expect(try app.exportedKey().hasPrefix(Fixture.key))

    try app.setPolicy("archive: {fields: [secret]}")
    try app.expectBlocked(by: "already_encrypted", saying: "context: people.secret")
    try app.setPolicy("archive: {context: people, fields: [secret]}, people: {fields: {secret: {sensitivity: low}}}")
    try app.migrator("run")
    try app.migrator("rollback --all --purge")
    #expect(
      try app.lines("SELECT secret FROM archive ORDER BY id") == app.lines("SELECT secret FROM people ORDER BY id"))
  }

  @Test(arguments: Engine.allCases)
  func blobsWithNoMarkerAreTriedUnderTheKey(_ engine: Engine) throws {
    let app = try Workspace.people(engine, policy: "people: {fields: {secret: {format: cryptokit}}}")
    try app.migrator("run")
    try app.execute(Self.copies[0])
    #expect(try app.migrator("rollback", exits: 1).standardError.contains("ciphertext is left in archive.secret"))
    try app.execute("DROP TABLE archive")
    try app.migrator("rollback")
  }

  @Test(arguments: Engine.allCases)
  func ownersKeysOutlastARollbackThatLeavesTheirCiphertext(_ engine: Engine) throws {
    let app = try Workspace(engine, Fixture.journal(), policy: Fixture.journalPolicy)
    try app.migrator("run")
    try app.execute("CREATE TABLE archive AS SELECT body FROM entries")
    #expect(try app.migrator("rollback", exits: 1).standardError.contains("archive.body"))
    #expect(try app.int("SELECT count(*) FROM user_keys") == 3)
    try app.migrator("rollback --ignore-unlisted")
    #expect(throws: (any Error).self) { try app.int("SELECT count(*) FROM user_keys") }
  }

  @Test(arguments: Engine.allCases, ["rollback", "finalize --yes"])
  func aDatabaseWithNoStateIsNotCalledUnencrypted(_ engine: Engine, command: String) throws {
    let sealed = try Fixture.sealed("hush", for: "people.secret", key: Fixture.otherKey)
    let app = try Workspace.people(engine, "UPDATE people SET secret = '\(sealed)' WHERE id = 4")
    try app.expectRefusal(command, exits: 1, saying: "ciphertext is left in people.secret")
  }

  @Test(arguments: Engine.allCases)
  func ciphertextInsideAnEncryptedValueKeepsTheOldKeyInUse(_ engine: Engine) throws {
    let log = #"{"old":\#(try Fixture.sealed("hush", for: "users.email"))}"#
    let app = try Workspace.people(engine, "UPDATE people SET secret = '\(log)' WHERE id = 4")
    try app.migrator("run")
    try app.writeNewKey()
    #expect(try app.migrator("rotate --new-key-file new.key", exits: 1).problems == ["nested_ciphertext secret 4"])
  }

  @Test func aTableThatCannotBeReadKeepsTheOldKeyInUse() throws {
    let app = try Workspace(.postgres, owner: .ordinaryRole)
    try app.connectAsSuperuser().execute("CREATE TABLE vault (note text)")
    #expect(try app.migrator("run").warnings.contains("unexamined_table"))
    try app.writeNewKey()
    #expect(
      try app.migrator("rotate --new-key-file new.key", exits: 1).standardError.contains("vault could not be searched"))
  }
}
