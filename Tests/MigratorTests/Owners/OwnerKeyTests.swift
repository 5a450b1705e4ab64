import FieldCrypto
import Testing

struct OwnerKeyTests {
  private let mainKeys: FieldKeys

  init() throws { mainKeys = FieldKeys(try EncryptionKey(parsing: Fixture.key.utf8)) }

  @Test(arguments: Engine.allCases)
  func oneOwnersKeyOpensNoneOfAnothersRows(_ engine: Engine) throws {
    let app = try Workspace(engine, Fixture.journal(), policy: Fixture.journalPolicy)
    let before = try app.dump()
    #expect(try app.migrator("plan").standardOutput.contains("user_keys"))
    try app.migrator("run --dry-run")
    try app.migrator("run --batch-size 2 --jobs 2")
    for owner in 1...3 {
      let key = try app.keyRow(of: owner).unwrap(with: mainKeys)
      #expect(try app.entries(under: key) == [owner, owner + 3, owner + 6])
      #expect(try app.text("SELECT caption FROM photos WHERE owner = \(owner)").contains(key.id.description))
    }
    #expect(try app.dump().sealed == 0)
    if engine == .postgres {
      #expect(try app.text("SELECT relrowsecurity FROM pg_class WHERE relname = 'user_keys'") == "t")
    }
    #expect(try app.migrator("verify").json["counts"]["sealed"] == 12)
    try app.migrator("rollback")
    try app.expectDump(before)
  }

  @Test(arguments: [
    (Engine.sqlite, "blob", "x'00ff'", "00ff"), (.sqlite, "", "7", "7"), (.sqlite, "text", "'o''é'", "o'é"),
    (.postgres, "uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11"),
    (.postgres, "bytea", #"'\x00ff'"#, "00ff"), (.postgres, "text", "'o''é'", "o'é"),
  ])
  func anOwnerMayBeOfAnyType(_ engine: Engine, type: String, literal: String, typed: String) throws {
    let sql =
      "CREATE TABLE t (id integer PRIMARY KEY, who \(type), v text); INSERT INTO t VALUES (1, \(literal), 'hush')"
    let app = try Workspace(engine, sql, policy: "t: {key_per: who, fields: [v]}")
    let before = try app.dump()
    try app.migrator("run")
    #expect(try app.migrator("verify --owner \(typed)").json["counts"]["sealed"] == 1)
    try app.migrator("keys export --owner \(typed)")
    try app.migrator("rollback")
    try app.expectDump(before)
  }

  @Test(arguments: Engine.allCases)
  func aKilledRunLeavesNoRowWhoseKeyWasNotStored(_ engine: Engine) throws {
    let app = try Workspace(engine, Fixture.journal(120, owners: 100), policy: Fixture.journalPolicy)
    let before = try app.dump()
    var halves = 0
    for step in stride(from: 3, to: 1000, by: 3) {
      let status = try app.migrator("run --batch-size 3", exits: nil, environment: ["MIGRATOR_FAULT": "kill:\(step)"])
        .status
      let sealed = try app.lines("SELECT user_id, substr(body, 35, 16) FROM entries WHERE body LIKE '{%'")
      if !sealed.isEmpty {
        #expect(Set(sealed).isSubset(of: try app.lines("SELECT user_id, substr(wrapped_dek, 9, 16) FROM user_keys")))
      }
      if (1..<120).contains(sealed.count) { halves += 1 }
      if status == 0 { break }
    }
    #expect(halves > 1)
    try app.migrator("rollback")
    try app.expectDump(before)
  }

  @Test(arguments: Engine.allCases)
  func aRowWithNoOwnerBlocksAndOneThatChangesHandsIsFollowed(_ engine: Engine) throws {
    let app = try Workspace(engine, Fixture.journal(), policy: Fixture.journalPolicy)
    try app.execute("UPDATE entries SET user_id = NULL WHERE id = 1")
    #expect(try app.migrator("run", exits: 3).blockers == ["no_owner"])
    try app.execute("UPDATE entries SET user_id = 1 WHERE id = 1")
    try app.migrator("run")
    try app.execute("UPDATE entries SET user_id = 9 WHERE id = 1; UPDATE entries SET user_id = NULL WHERE id = 2")
    #expect(try app.migrator("verify").json["counts"] == .object(["sealed": 12, "stale_key": 1]))
    try app.migrator("run")
    #expect(try app.entries(under: app.keyRow(of: 9).unwrap(with: mainKeys)) == [1])
    try app.migrator("rollback")
    #expect(try app.lines("SELECT body FROM entries WHERE id < 3 ORDER BY id") == ["hush entry 1", "hush entry 2"])
  }

  @Test(arguments: Engine.allCases)
  func anAdoptedTablesRowsAreNeverOverwritten(_ engine: Engine) throws {
    let (bytes, json, time) = engine.either(
      sqlite: ("blob", "text", "integer"), postgres: ("bytea", "jsonb", "timestamptz"))
    let adopted = """
      CREATE TABLE user_keys (user_id integer PRIMARY KEY, wrapped_dek \(bytes) NOT NULL, kek_kdf varchar(20) NOT NULL,
        kdf_salt \(bytes) NOT NULL, kdf_params \(json), scheme_version smallint, created_at \(time), updated_at \(time));
      INSERT INTO user_keys VALUES (2, 'theirs', 'argon2id', 'salt', '{}', 1, NULL, NULL)
      """
    let app = try Workspace(engine, Fixture.journal() + adopted, policy: Fixture.journalPolicy)
    let before = try app.dump()
    let run = try app.migrator("run")
    #expect(run.json["counts"]["skipped"] == 4 && run.warnings.contains("owners_skipped"))
    #expect(try app.lines("SELECT encryption_version FROM entries WHERE user_id = 2") == ["0", "0", "0"])
    try app.migrator("verify", exits: 1, saying: "4 skipped")
    try app.migrator("keys forget --owner 2 --yes", exits: 2, saying: "is not in our scheme")
    try app.folder.write(Fixture.otherKey, to: "other.key")
    #expect(try app.migrator("run --owner 2 --key-file other.key").json["counts"]["encrypted"] == 4)
    #expect(try app.migrator("verify").json["counts"]["locked"] == 4)
    try app.migrator("rollback --owner 2 --key-file other.key")
    try app.migrator("keygen --out new.key")
    #expect(try app.migrator("rotate --new-key-file new.key --no-scrub").json["counts"]["rewrapped"] == 2)
    try app.migrator("rollback --key-file new.key")
    try app.expectDump(before)
  }

  @Test(arguments: Engine.allCases)
  func aLostOrSwappedKeyRowIsAFaultThatStopsARollback(_ engine: Engine) throws {
    let app = try Workspace(engine, Fixture.journal(3), policy: "entries: {key_per: user_id, fields: [body]}")
    try app.migrator("run")
    try app.execute("DELETE FROM user_keys WHERE user_id = 1; UPDATE user_keys SET user_id = 7 WHERE user_id = 2")
    for command in ["verify", "rollback"] {
      #expect(try app.migrator(command, exits: 1).problems == ["damaged body 2", "foreign body 1"])
    }
    #expect(try app.int("SELECT count(*) FROM user_keys") == 2)
  }

  @Test func aRollbackDeletesNoKeyThatWouldTakeRowsWithIt() throws {
    let app = try Workspace(.postgres, Fixture.journal(), policy: Fixture.journalPolicy)
    try app.migrator("run")
    try app.execute("ALTER TABLE entries ADD FOREIGN KEY (user_id) REFERENCES user_keys ON DELETE CASCADE")
    #expect(try app.migrator("rollback").warnings.contains("schema_not_restored"))
    #expect(try app.int("SELECT count(*) FROM entries WHERE body LIKE 'hush%'") == 9)
  }

  @Test func keysThatOneRollbackKeptOutlastTheNext() throws {
    let app = try Workspace(.sqlite, Fixture.journal(), policy: Fixture.journalPolicy)
    try app.migrator("run")
    try app.execute("ALTER TABLE photos RENAME TO archive")
    try app.migrator("rollback --forget-missing")
    try app.migrator("rollback --all")
    #expect(try app.int("SELECT count(*) FROM user_keys") == 3)
  }

  @Test(arguments: Engine.allCases)
  func aValueUnderTheMainKeySurvivesARotationAndMovesToItsOwner(_ engine: Engine) throws {
    let app = try Workspace(engine, Fixture.journal(), policy: Fixture.journalPolicy)
    try app.migrator("run")
    try app.execute("UPDATE entries SET body = '\(Fixture.sealed("hush stray", for: "entries.body"))' WHERE id = 1")
    let key = try app.keyRow(of: 1).unwrap(with: mainKeys)
    try app.migrator("keygen --out new.key")
    try app.migrator("rotate --new-key-file new.key --no-scrub --keep-owner-keys")
    try app.migrator("run --key-file new.key")
    #expect(try app.entries(under: key) == [1, 4, 7])
  }

  @Test func anAdoptedTablesTriggersSeeNoKeyAndItsForeignKeyNamesTheOrphan() throws {
    let adopted = """
      CREATE TABLE users (id integer PRIMARY KEY); INSERT INTO users VALUES (1), (2); CREATE TABLE audit (what text);
      CREATE TABLE user_keys (user_id integer PRIMARY KEY REFERENCES users, wrapped_dek text, kek_kdf text, kdf_salt text,
        kdf_params text, scheme_version integer, created_at timestamp, updated_at timestamp);
      CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO audit VALUES (TG_OP); RETURN NULL; END';
      CREATE TRIGGER note BEFORE INSERT OR UPDATE OR DELETE ON user_keys FOR EACH ROW EXECUTE FUNCTION note()
      """
    let app = try Workspace(.postgres, Fixture.journal() + adopted, policy: Fixture.journalPolicy, owner: .ordinaryRole)
    #expect(try app.migrator("run", exits: 1).standardError.contains("owner 3"))
    try app.execute("INSERT INTO users VALUES (3)")
    try app.migrator("run")
    try app.migrator("rollback")
    #expect(try app.text("SELECT (SELECT count(*) FROM audit), count(*) FROM user_keys") == "0|0")
  }
}
