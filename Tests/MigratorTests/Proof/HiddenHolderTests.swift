import Testing

/// Values outside the tables' own columns, or in another spelling.
struct HiddenHolderTests {
  private let purge = "rollback --all --purge"

  @Test func aMaterializedViewOfAnArchiveKeepsItsKey() throws {
    let app = try Workspace.people(.postgres, "CREATE MATERIALIZED VIEW own AS TABLE people")
    try app.migrator("run")
    try app.execute(
      "CREATE TABLE archive AS TABLE people; CREATE MATERIALIZED VIEW old AS TABLE archive; TRUNCATE archive")
    try app.migrator(purge, exits: 1, saying: "ciphertext is left in old.secret")
    try app.execute("DROP MATERIALIZED VIEW old")
    try app.migrator(purge)
  }

  @Test func plaintextInSuchAViewIsACopy() throws {
    let app = try Workspace.people(
      .postgres, "CREATE TABLE archive AS TABLE people; CREATE MATERIALIZED VIEW old AS TABLE archive; TRUNCATE archive"
    )
    try app.expectBlocked(by: "plaintext_copy", saying: "this materialized view")
  }

  @Test func bytesThatAnAuditHasSpeltInJSONKeepTheirKey() throws {
    let app = try Workspace.people(.postgres, policy: "people: {fields: {secret: {format: cryptokit}}}")
    try app.migrator("run")
    try app.execute("CREATE TABLE audit AS SELECT to_jsonb(people) AS old FROM people")
    try app.migrator(purge, exits: 1, saying: "ciphertext is left in audit.old")
  }
}
