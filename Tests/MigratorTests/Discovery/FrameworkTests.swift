import Testing

/// `init` follows whatever owns the schema.
struct FrameworkTests {
  private static let people = """
    CREATE TABLE people (id integer PRIMARY KEY, email text UNIQUE, phone text);
    INSERT INTO people SELECT i, 'hush' || i || '@example.com', 'hush-phone-' || i FROM \(Fixture.numbers(5));
    """
  private static let libraryKeys = [
    "ACTIVE_RECORD_ENCRYPTION_PRIMARY_KEY": "primary", "ACTIVE_RECORD_ENCRYPTION_DETERMINISTIC_KEY": "deterministic",
    "ACTIVE_RECORD_ENCRYPTION_KEY_DERIVATION_SALT": "salt", "APP_KEY": "base64:\(String(repeating: "A", count: 43))=",
    "PRISMA_FIELD_ENCRYPTION_KEY": "k1.aesgcm256.\(String(repeating: "A", count: 43))=",
  ]

  private func workspace(_ engine: Engine, _ sql: String) throws -> Workspace {
    let app = try Workspace(engine, Self.people + sql)
    app.environment.merge(Self.libraryKeys) { $1 }
    return app
  }

  private func columnsAfterARun(in app: Workspace) throws -> [String] {
    try app.migrator("run")
    return try app.query("SELECT * FROM people").columns
  }

  @Test(arguments: Engine.allCases) func djangoKeepsItsOwnTablesAndGetsFields(_ engine: Engine) throws {
    let app = try workspace(
      engine,
      """
      CREATE TABLE django_migrations (id integer PRIMARY KEY, app text, name text);
      CREATE TABLE auth_user (id integer PRIMARY KEY, email text, password text);
      """)
    let found = try app.discover()
    #expect(found["auth_user.email"]?["blocker"]["code"] == "framework_schema")
    #expect(found["auth_user.password"]?["status"] == "skipped")
    #expect(found["people.phone"]?["model"].items == ["phone = encrypted(<the field as it is>)"])
    #expect(try app.folder.text("migrator.yaml").contains("# A table of Django's own,"))
    #expect(try columnsAfterARun(in: app) == ["id", "email", "phone", "email_bidx"])
  }

  @Test(arguments: Engine.allCases) func railsSearchesWithNoNewColumn(_ engine: Engine) throws {
    let app = try workspace(engine, "CREATE TABLE ar_internal_metadata (key text PRIMARY KEY, value text)")
    let found = try app.discover()
    #expect(found["people.email"]?["model"].items == ["encrypts :email, deterministic: true"])
    #expect(found["people.phone"]?["format"] == "rails")
    #expect(try columnsAfterARun(in: app) == ["id", "email", "phone"])
  }

  @Test(arguments: Engine.allCases) func prismaHasToAddItsHashColumnFirst(_ engine: Engine) throws {
    let app = try workspace(engine, "CREATE TABLE _prisma_migrations (id text PRIMARY KEY)")
    #expect(try app.discover().verdicts == ["people.email": "blocked", "people.phone": "phone"])
    try app.execute(
      #"ALTER TABLE people ADD "emailHash" text; CREATE UNIQUE INDEX by_hash ON people ("emailHash")"#)
    #expect(try app.discover().verdicts == ["people.email": "email", "people.phone": "phone"])
    #expect(try columnsAfterARun(in: app) == ["id", "email", "phone", "emailHash"])
    #expect(try app.text("SELECT email FROM people WHERE id = 1").hasPrefix("v1.aesgcm256."))
  }

  @Test(arguments: ["django_migrations", "ar_internal_metadata"])
  func anIndexThatLeavesOutBlanksKeepsItsColumnOut(marker: String) throws {
    let app = try workspace(
      .sqlite, "CREATE TABLE \(marker) (id integer); CREATE UNIQUE INDEX by_phone ON people (phone) WHERE phone <> ''")
    #expect(try app.discover().verdicts == ["people.email": "email", "people.phone": "blocked"])
  }

  @Test func prismasDocumentsKeepTheirType() throws {
    let app = try workspace(
      .postgres,
      """
      CREATE TABLE _prisma_migrations (id text PRIMARY KEY); DROP TABLE people;
      CREATE TABLE calls (id integer PRIMARY KEY, body jsonb);
      INSERT INTO calls VALUES (1, '{"to": {"email": "hush@example.com"}}'), (2, '["hush@example.org"]');
      """)
    #expect(try app.discover().verdicts == ["calls.body": "email"])
    try app.migrator("run")
    #expect(try app.lines("SELECT DISTINCT pg_typeof(body), body::text LIKE '%hush%' FROM calls") == ["jsonb|f"])
  }

  @Test(arguments: Engine.allCases) func laravelIsKnownByItsBatches(_ engine: Engine) throws {
    let app = try workspace(engine, "CREATE TABLE migrations (id integer PRIMARY KEY, migration text)")
    #expect(try app.discover()["people.phone"]?["format"] == .null)
    try app.execute("ALTER TABLE migrations ADD batch integer")
    #expect(try app.discover()["people.phone"]?["format"] == "laravel")
    #expect(try !columnsAfterARun(in: app).contains("encryption_version"))
  }

  @Test func supabaseKeepsItsSchemas() throws {
    let app = try workspace(
      .postgres,
      """
      CREATE SCHEMA auth; CREATE TABLE auth.schema_migrations (version text PRIMARY KEY);
      CREATE TABLE auth.users (id integer PRIMARY KEY, phone text);
      """)
    let expected = ["auth.users.phone": "blocked", "people.email": "email", "people.phone": "phone"]
    #expect(try app.discover().verdicts == expected)
  }

  @Test func anotherLibrarysCiphertextIsSkipped() throws {
    let app = try workspace(.sqlite, "")
    try app.setPolicy("people: {version_column: none, fields: {phone: {format: laravel}}}")
    try app.migrator("run")
    let sealed = try app.text("SELECT phone FROM people WHERE id = 1")
    let other = try Workspace(
      .sqlite, "CREATE TABLE users (id integer PRIMARY KEY, phone text); INSERT INTO users VALUES (1, '\(sealed)')")
    let phone = try #require(try other.discover()["users.phone"])
    #expect(phone["status"] == "skipped" && phone["reason"].text.contains("`from: {format: laravel}`"))
  }
}
