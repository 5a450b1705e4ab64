import Testing

/// Renames, and the contexts that outlast them.
struct NameTests {
  @Test(arguments: Engine.allCases)
  func aRenamedColumnBlocksUntilItIsFollowedAndMayBeRenamedAgain(_ engine: Engine) throws {
    let app = try Workspace.people(engine)
    try app.migrator("run")
    try app.execute("ALTER TABLE people RENAME COLUMN secret TO hidden")
    try app.setPolicy("people: {fields: [hidden]}")
    try app.expectBlocked(by: "missing_object", saying: "renamed_from: secret")
    for (old, new) in [("hidden", "hidden"), ("hidden", "private"), ("private", "last")] {
      if old != new { try app.execute("ALTER TABLE people RENAME COLUMN \(old) TO \(new)") }
      try app.setPolicy("people: {fields: {\(new): {renamed_from: secret}}}")
      #expect(try app.migrator("run").json["counts"]["sealed"] == 20)
    }
  }

  @Test(arguments: Engine.allCases)
  func soDoesARenamedTable(_ engine: Engine) throws {
    let app = try Workspace.people(engine)
    try app.migrator("run")
    try app.execute("ALTER TABLE people RENAME TO persons")
    try app.setPolicy("persons: {fields: [secret]}")
    #expect(try app.migrator("run", exits: 3).standardError.contains("renamed_from: people"))
    try app.setPolicy("persons: {renamed_from: people, fields: [secret]}")
    try app.migrator("run")
    try app.execute("ALTER TABLE persons RENAME TO folk")
    try app.setPolicy("folk: {renamed_from: people, fields: [secret]}")
    #expect(try app.migrator("run").json["counts"]["sealed"] == 20)
  }

  @Test(arguments: Engine.allCases)
  func onePolicyServesARenamedDatabaseAndAFreshOne(_ engine: Engine) throws {
    let policy = "people: {fields: {hidden: {renamed_from: secret, context: people.secret}}}"
    let (old, fresh) = (try Workspace.people(engine), try Workspace.people(engine))
    try old.migrator("run")
    for app in [old, fresh] {
      try app.execute("ALTER TABLE people RENAME COLUMN secret TO hidden")
      try app.setPolicy(policy)
      try app.migrator("run")
    }
    try fresh.execute("UPDATE people SET hidden = '\(old.text("SELECT hidden FROM people WHERE id = 1"))'")
    try fresh.migrator("verify")
    try fresh.setPolicy("people: {context: other, fields: [hidden]}")
    try fresh.expectBlocked(by: "field_changed", saying: "`context: people.secret`")
  }

  @Test func likeNamedTablesShareAContextOnlyIfAsked() throws {
    let tables = ["a", "b"].map {
      "CREATE SCHEMA \($0); CREATE TABLE \($0).users (id int PRIMARY KEY, email text UNIQUE); INSERT INTO \($0).users VALUES (1, 'hush');"
    }
    let fields = "fields: {email: {lookup: {}}}"
    let app = try Workspace(.postgres, tables.joined(), policy: "a.users: {\(fields)}, b.users: {\(fields)}")
    try app.expectBlocked(by: "context_shared", saying: "context: b.users")
    let sharing = "SELECT count(*) FROM a.users JOIN b.users USING (email_bidx)"
    try app.migrator("init --policy new.yaml")
    try app.migrator("run --policy new.yaml")
    #expect(try app.int(sharing) == 0)
    try app.migrator("rollback")
    try app.setPolicy("a.users: {context: users, \(fields)}, b.users: {context: users, \(fields)}")
    try app.migrator("run")
    #expect(try app.int(sharing) == 1)
  }
}
