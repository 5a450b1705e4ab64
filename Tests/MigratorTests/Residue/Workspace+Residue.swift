extension Workspace {
  /// A Postgres database on a server of its own, since a scrub waits for every database and a search reads every file.
  convenience init(scrubbing sql: String, policy: String = Markers.policy, owner: Owner = .superuser) throws {
    try self.init(.postgres, sql, policy: policy, owner: owner, on: PostgresServer(settings: ["autovacuum = off"]))
  }

  /// The server's data files that hold a marker, and the statistics that show one.
  func residue() throws -> [String] {
    let admin = try connectAsSuperuser()
    try admin.execute("CHECKPOINT")
    let shown = try ["pg_stats", "pg_stats_ext"].flatMap {
      try admin.lines("SELECT tablename FROM \($0) s WHERE s::text LIKE '%\(Fixture.secret)-%'")
    }
    return try shown + Markers.files(under: (server?.dataFolder ?? "") + "/base")
  }

  /// Leaves the ordinary role with its tables, and takes the database from it.
  func disownDatabase() throws {
    try connectAsSuperuser().execute(
      """
      ALTER DATABASE \(name) OWNER TO postgres; GRANT CREATE ON DATABASE \(name) TO \(name);
      GRANT CREATE ON SCHEMA public TO \(name)
      """)
  }

  /// Runs the `VACUUM FULL` statements that a hint names, as a superuser.
  func vacuum(asIn output: Output) throws {
    for statement in output.json["hint"].text.matches(of: /VACUUM FULL [\w.]+/) {
      try connectAsSuperuser().execute(String(statement.0))
    }
  }
}
