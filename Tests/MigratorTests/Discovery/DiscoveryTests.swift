import Testing

/// Which columns look sensitive.
struct DiscoveryTests {
  @Test(arguments: Engine.allCases)
  func namesAreReadInTheirTablesContext(_ engine: Engine) throws {
    let app = try Workspace(
      engine,
      """
      CREATE TABLE "Customers" (id integer PRIMARY KEY, "Name" text, "homePhoneNumber" text, billingaddress text,
        "SSN" text, date_of_birth date, address_line_2 text, address_id integer, email_verified boolean,
        has_phone text, last_email timestamp, phone_type text, voicemail text, balance_cents integer, zip text);
      CREATE TABLE genres (id integer PRIMARY KEY, name text, description text, title text, total integer, zip text);
      CREATE TABLE customer_groups (id integer PRIMARY KEY, name text);
      CREATE TABLE invoices (id integer PRIMARY KEY, total numeric, unit_price numeric, notes text, ship_address text);
      CREATE TABLE api_keys (id integer PRIMARY KEY, name text, value text);
      """)
    let found = try app.discover()
    #expect(
      found.verdicts == [
        "Customers.Name": "name", "Customers.homePhoneNumber": "phone", "Customers.billingaddress": "address",
        "Customers.SSN": "national_id", "Customers.date_of_birth": "birth_date", "Customers.address_line_2": "address",
        "Customers.balance_cents": "amount", "Customers.zip": "locality", "invoices.total": "amount",
        "invoices.notes": "note", "invoices.ship_address": "address", "api_keys.value": "token",
      ])
    #expect(found["Customers.SSN"]?["sensitivity"] == "high" && found["invoices.notes"]?["sensitivity"] == "medium")
  }

  @Test(arguments: Engine.allCases)
  func valuesGiveAwayAColumnWhoseNameDoesNot(_ engine: Engine) throws {
    let columns: [(value: String, kind: String?)] = [
      ("'hush' || i || '@example.com'", "email"), ("'+44 20 7946 010' || i", "phone"),
      ("'(555) 010-000' || i", "phone"),
      ("'4111 1111 1111 1111'", "card"), ("'4111 1111 1111 1112'", nil), ("'490154203237518'", nil),
      ("'GB82 WEST 1234 5698 7654 32'", "bank_account"), ("'GB83 WEST 1234 5698 7654 32'", nil),
      ("'078-05-112' || i", "national_id"), ("i || ' hush Street'", "address"),
      ("'eyJhush.eyJzdWIiOjF9.c2ln' || i", "token"),
      ("'19' || (3 + i) || '0-01-01'", "birth_date"), ("'2020-01-0' || i", nil), ("'$1,20' || i || '.50'", "amount"),
      ("'hush said that she would call back'", "note"), (#"'{"to":"hush@example.com"}'"#, "email"),
      ("'logo@2x.png'", nil), ("'my place at ' || i", nil), ("'1.2.' || i", nil), ("'+12.345678'", nil),
    ]
    let app = try Workspace(
      engine,
      """
      CREATE TABLE members (id integer PRIMARY KEY, \(columns.indices.map { "c\($0) text" }.joined(separator: ", ")));
      INSERT INTO members SELECT i, \(columns.map(\.value).joined(separator: ", ")) FROM \(Fixture.numbers(6));
      CREATE TABLE films (id integer PRIMARY KEY, description text);
      INSERT INTO films VALUES (1, 'a long tale of a cat and a dog');
      """)
    let expected = columns.enumerated().compactMap { number, column in column.kind.map { ("members.c\(number)", $0) } }
    #expect(try app.discover().verdicts == Dictionary(uniqueKeysWithValues: expected))
    try app.expectRoundTrip(sealing: 6 * expected.count)
  }

  @Test(arguments: Engine.allCases)
  func theSampleReachesTheNewestRowsOfALargeTable(_ engine: Engine) throws {
    let app = try Workspace(
      engine,
      """
      CREATE TABLE events (id integer PRIMARY KEY, origin text);
      INSERT INTO events SELECT i, CASE WHEN i > 29990 THEN 'hush@example.com' END FROM \(Fixture.numbers(30_000));
      """)
    #expect(try app.discover().verdicts == ["events.origin": "email"])
  }

  @Test(arguments: Engine.allCases)
  func hashesAreSkippedAndPlainPasswordsAreNot(_ engine: Engine) throws {
    let app = try Workspace(
      engine,
      """
      CREATE TABLE logins (id integer PRIMARY KEY, password text, old_password text, password_digest text, pwd text,
        token_hash text);
      INSERT INTO logins VALUES (1, '$2b$12$\(String(repeating: "hush", count: 13))', '\(Fixture.otherKey)', NULL, 'hush',
        'hush@example.com');
      """)
    #expect(
      try app.discover().verdicts == [
        "logins.password": "skipped", "logins.old_password": "skipped", "logins.password_digest": "skipped",
        "logins.pwd": "password", "logins.token_hash": "email",
      ])
    #expect(try app.folder.text("migrator.yaml").contains("# password is skipped: its values look like hashes"))
  }

  @Test func coreDataKeepsItsRelationshipsAndGainsNoVersionColumn() throws {
    let app = try Workspace(
      .sqlite,
      """
      CREATE TABLE Z_METADATA (Z_VERSION INTEGER PRIMARY KEY, Z_UUID VARCHAR, Z_PLIST BLOB);
      CREATE TABLE ATRANSACTION (Z_PK INTEGER PRIMARY KEY, ZAUTHOR VARCHAR);
      INSERT INTO ATRANSACTION VALUES (1, 'hush@example.com');
      CREATE TABLE ZPATIENT (Z_PK INTEGER PRIMARY KEY, ZNAME VARCHAR, ZWORKEMAIL VARCHAR, ZPHONENUMBER VARCHAR,
        ZISMOBILE INTEGER, ZADDRESS INTEGER, ZPASSPORT INTEGER, ZBIRTHDATE TIMESTAMP);
      CREATE INDEX ZPATIENT_ZPASSPORT_INDEX ON ZPATIENT (ZPASSPORT);
      INSERT INTO ZPATIENT VALUES (1, 'hush', 'hush', 'hush', NULL, 7, 8, 1.5);
      """)
    #expect(
      try app.discover().verdicts == [
        "ZPATIENT.ZNAME": "name", "ZPATIENT.ZWORKEMAIL": "email", "ZPATIENT.ZPHONENUMBER": "phone",
        "ZPATIENT.ZBIRTHDATE": "birth_date",
      ])
    try app.expectRoundTrip(sealing: 4) {
      let columns = try app.query("SELECT * FROM ZPATIENT").columns
      #expect(!columns.contains("encryption_version"))
    }
  }

  @Test(arguments: Engine.allCases)
  func partsOfAnotherTableAreSkipped(_ engine: Engine) throws {
    let app = try Workspace(
      engine,
      engine.either(
        sqlite: "CREATE VIRTUAL TABLE t USING fts5(email);",
        postgres: """
          CREATE TABLE t (id integer PRIMARY KEY, email text) PARTITION BY RANGE (id);
          CREATE TABLE t_all PARTITION OF t DEFAULT; ALTER TABLE t ALTER id SET DEFAULT 1;
          """) + "INSERT INTO t (email) VALUES ('hush@example.com')")
    #expect(try app.discover().verdicts == ["t.email": engine.either(sqlite: "blocked", postgres: "email")])
  }

  @Test func tablesWithNoPrivilegeAreOnlyReported() throws {
    let app = try Workspace(.postgres, Fixture.customers() + "CREATE TABLE heap (email text)", owner: .ordinaryRole)
    try app.connectAsSuperuser().execute(
      """
      CREATE TABLE theirs (id integer PRIMARY KEY, ssn text);
      CREATE SCHEMA closed; CREATE TABLE closed.t (id integer PRIMARY KEY, ssn text)
      """)
    #expect(
      try app.discover().verdicts == [
        "customers.name": "name", "customers.email": "email", "heap.email": "email", "theirs.ssn": "blocked",
      ])
    let unexamined = try app.migrator("plan --strict").json["warnings"].items.filter {
      $0["code"] == "unexamined_table" && $0["table"].text != ""
    }
    #expect(unexamined.map { $0["table"].text } == ["closed.t", "theirs"])
  }
}
