import Testing

/// A command that a hint suggests acts on the database that the hint is about.
struct HintTests {
  @Test func aHintKeepsTheDatabaseAndThePolicy() throws {
    let app = try Workspace(.sqlite)
    try app.folder.write(app.folder.text("migrator.yaml"), to: "it's.yaml")
    let (typed, kept) = ("--database app.sqlite --policy it's.yaml", #"--policy 'it'\''s.yaml' --database app.sqlite"#)
    #expect(try app.migrator("plan \(typed)", json: false).standardOutput.contains("`migrator run \(kept) --dry-run`"))
    try app.migrator("run --batch-size 5 --max-batches 1 \(typed)", exits: 4, saying: "--max-batches was reached")
    #expect(try app.migrator("status \(typed)", json: false).standardOutput.contains("`migrator run \(kept)`"))
    #expect(
      try app.migrator("rollback \(typed)", json: false).standardOutput.contains("rollback \(kept) --all --purge"))
  }

  @Test func aHintHasAPlaceholderForAURL() throws {
    let app = try Workspace(.postgres)
    let output = try app.migrator("plan --database \(app.location)", json: false).standardOutput
    #expect(output.contains("`migrator run --database URL`") && !output.contains("://"))
  }

  @Test(arguments: [("finalize --yes", Int32(3)), ("export --out rows", 2), ("plan", 0), ("status", 0)])
  func noHintWidensARollbackOfOneTable(command: String, exits: Int32) throws {
    let app = try Workspace(.sqlite)
    try app.migrator("run")
    try app.migrator(
      "rollback --table customers --batch-size 5 --max-batches 1", exits: 4, saying: "--max-batches was reached")
    let output = try app.migrator(command, exits: exits, json: false)
    let text = output.standardOutput + output.standardError
    #expect(text.contains("with its flags") && !text.contains("migrator rollback"))
  }

  @Test func aPurgeIsNotSuggestedWhileItWouldDecryptMore() throws {
    let app = try Workspace(
      .sqlite, Fixture.journal(), policy: "entries: {fields: [body]}, photos: {fields: [caption]}")
    try app.migrator("run")
    #expect(try !app.migrator("rollback --table photos", json: false).standardOutput.contains("--purge"))
    #expect(try app.migrator("rollback", json: false).standardOutput.contains("--purge"))
  }
}
