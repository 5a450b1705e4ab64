import Testing

/// Credentials, documents and addresses under names that do not give them away.
struct SecretTests {
  private static let random = "hushQ7vX2mK9pL4zR8tW"

  @Test(arguments: Engine.allCases)
  func namesAndValuesCountTogether(_ engine: Engine) throws {
    let columns: [(name: String, value: String, kind: String?)] = [
      ("otp_code", "'12345' || i", "token"),
      ("recovery_codes", #"'["hush-1a2b","hush-3c4d"]'"#, "token"),
      ("second_factor", "'JBSWY3DPEHPK3PX' || (i + 1)", "token"),
      ("reset_token_new", "'\(Self.random)' || i", "token"),
      ("stripe_key", "'\(Self.random)a' || i", "token"),
      ("alerts", "'https://hooks.slack.com/services/T0/B0/\(Self.random)b' || i", "token"),
      ("source", "'postgres://app:hush' || i || '@db.internal/app'", "token"),
      ("material", "'-----BEGIN PRIVATE KEY----- hush' || i", "token"),
      ("attachment", "'JVBERi0xLjQKJcfsj6IKhush' || i", "document"),
      ("signature", "'data:image/png;base64,iVBORw0KGgoAAAANSUhEUghush' || i", "document"),
      ("ship_to", "'hush Moreau, ' || i || ' Mill Street, Leeds LS1 4AB'", "address"),
      ("api_key_readonly", "'\(Self.random)c' || i", "token"),
      ("webhook_target", "'https://example.com/hush' || i", "token"),
      ("signer", "'Ada Moreau'", "name"), ("phone_change", "'44124625819' || i", "phone"),
      ("extra", "'hush, I am leaving next month, so keep it to yourself'", "note"),
      ("sheet", "'day,colour,last_name\n1,green,hush'", "name"),
      ("token", "'thing_01h455vb4pex5vsknk084sn02' || i", nil),
      ("notify", "'tgram://5540:\(Self.random)d' || i", "token"), ("slug", "'\(Self.random)e' || i", "token"),
      ("two_factor_remember", "'\(Self.random)Xy7f' || i", "token"),
      ("sent", "'Dear Ada, we are sorry to tell you hush'", "note"),
      ("stored_at", "'s3://bucket/Q7vX2mK9pL4zR8t' || i", nil),
      ("rep", "'Maria Hushed'", "name"), ("composer", "'Maria Callas'", nil), ("firm", "'Acme Holdings'", nil),
      ("logo", "'data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAlogo' || i", nil),
      ("public_key", "'zR8tWQ7vX2mK9pL4' || i", nil), ("cache_key", "'mK9pL4zR8tWQ7vX2' || i", nil),
      ("token_type", "'bearer'", nil), ("country_code", "'DE'", nil),
      ("homepage", "'https://example.com/about/' || i", nil),
    ]
    let app = try Workspace(
      engine,
      """
      CREATE TABLE things (id integer PRIMARY KEY, \(columns.map { "\($0.name) text" }.joined(separator: ", ")));
      INSERT INTO things SELECT i, \(columns.map(\.value).joined(separator: ", ")) FROM \(Fixture.numbers(6));
      """)
    let expected = columns.compactMap { column in column.kind.map { ("things.\(column.name)", $0) } }
    #expect(try app.discover().verdicts == Dictionary(uniqueKeysWithValues: expected))
    try app.expectRoundTrip(sealing: 6 * expected.count)
  }

  @Test func aServicesPasswordIsNotTakenForAHash() throws {
    let app = try Workspace(
      .sqlite,
      """
      CREATE TABLE users (id integer PRIMARY KEY, password text, smtp_password text);
      INSERT INTO users VALUES (1, hex(zeroblob(16)), '\(String(repeating: "5e", count: 16))');
      CREATE TABLE servers (id integer PRIMARY KEY, password text);
      INSERT INTO servers VALUES (1, '\(String(repeating: "7c", count: 32))');
      """)
    let expected = ["users.password": "skipped", "users.smtp_password": "password", "servers.password": "password"]
    #expect(try app.discover().verdicts == expected)
  }

  @Test(arguments: Engine.allCases)
  func oneSecretAmongSettingsIsEnough(_ engine: Engine) throws {
    let app = try Workspace(
      engine,
      """
      CREATE TABLE settings (name text PRIMARY KEY, value text);
      INSERT INTO settings SELECT 'colour_' || i, 'green' FROM \(Fixture.numbers(90));
      INSERT INTO settings VALUES ('smtp_password', 'hush-and-hush');
      CREATE TABLE options (name text PRIMARY KEY, value text);
      INSERT INTO options VALUES ('password_min_length', '12'), ('theme', 'dark'), ('token_lifetime', '3600');
      """)
    #expect(try app.discover().verdicts == ["settings.value": "password"])
  }

  @Test(arguments: Engine.allCases)
  func aTableWithNoKeyIsSampledAndSoAreBlobs(_ engine: Engine) throws {
    let pdf = engine.either(sqlite: "CAST('%PDF-1.4 hush' || i AS blob)", postgres: "('%PDF-1.4 hush' || i)::bytea")
    let app = try Workspace(
      engine,
      """
      CREATE TABLE imports (origin text, raw \(engine.either(sqlite: "blob", postgres: "bytea")));
      INSERT INTO imports SELECT 'hush' || i || '@example.com', \(pdf) FROM \(Fixture.numbers(6));
      """)
    #expect(try app.discover().verdicts == ["imports.origin": "email", "imports.raw": "document"])
  }

  @Test(arguments: Engine.allCases)
  func whatIsSearchedGetsALookup(_ engine: Engine) throws {
    let app = try Workspace(
      engine,
      """
      CREATE TABLE users (id integer PRIMARY KEY, phone text, fax text, session_token text, totp_secret text);
      CREATE INDEX by_phone ON users (phone);
      """)
    let searched = try app.discover().filter { $0.value["lookup"] != .null }.keys
    #expect(searched.sorted() == ["users.phone", "users.session_token"])
  }

  @Test(arguments: Engine.allCases)
  func aCopyIsListedWithItsOriginal(_ engine: Engine) throws {
    let app = try Workspace(
      engine,
      """
      CREATE TABLE users (id integer PRIMARY KEY, last_name text);
      INSERT INTO users SELECT i, 'hush-surname-' || i FROM \(Fixture.numbers(20));
      CREATE TABLE changes (id integer PRIMARY KEY, earlier text);
      INSERT INTO changes SELECT id, last_name FROM users;
      """)
    #expect(try app.discover()["changes.earlier"]?["copy_of"] == "users.last_name")
    try app.expectRoundTrip(sealing: 40)
  }
}
