import Testing

struct NonceOrderTests {
  /// Such a table can only be walked in the order of its plaintext.
  @Test func noncesDoNotRankAKeyThatIsEncrypted() throws {
    let app = try Workspace(
      .sqlite,
      """
      CREATE TABLE t (ssn text PRIMARY KEY, place integer) WITHOUT ROWID;
      INSERT INTO t SELECT 'hush' || (1000 + i), i FROM \(Fixture.numbers(200))
      """, policy: "t: {fields: {ssn: {lookup: {}}}}")
    try app.migrator("run")
    let nonces = try app.lines("SELECT ssn ->> 'iv' FROM t ORDER BY place").map { $0.utf8.first }
    // Of 200 sorted nonces, most start as the one before does; of random ones, about three.
    #expect(nonces.count == 200 && zip(nonces, nonces.dropFirst()).count { $0 == $1 } < 40)
  }
}
