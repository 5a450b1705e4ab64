import Testing

/// Nothing is called verified or final while the policy asks for more than has been encrypted.
struct UnmetPolicyTests {
  @Test(arguments: ["[name]", "{name: {}, email: {when: id > 10}}"], ["verify", "finalize --yes"])
  func aFieldOrRowsThatNoRunHasReachedFailIt(fields: String, command: String) throws {
    let app = try Workspace(.sqlite, policy: "customers: {fields: \(fields)}")
    try app.migrator("run")
    try app.setPolicy(Fixture.customersPolicy)
    #expect(try app.migrator(command, exits: 1).standardError.contains("has not been run on customers.email"))
    try app.migrator("run")
    try app.migrator(command)
  }

  @Test(arguments: ["{when: id > 1}", "{paths: ['$.token']}"])
  func aCopyInWhatAFieldLeavesReadableIsFound(options: String) throws {
    let log = """
      CREATE TABLE log (id integer PRIMARY KEY, entry text);
      INSERT INTO log SELECT id, json_object('token', 'x', 'to', secret) FROM people WHERE id = 1
      """
    let app = try Workspace.people(
      .sqlite, log, policy: "people: {fields: [secret]}, log: {fields: {entry: \(options)}}")
    #expect(try app.migrator("run", exits: 1).standardError.contains("plaintext copies remain in log.entry"))
  }
}
