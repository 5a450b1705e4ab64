import Foundation
import Testing

/// A fresh database, with a folder that holds its policy, in which to run the binary.
///
/// As a `Connection` it opens a session for each call, so that it holds nothing between them.
final class Workspace: Connection {
  /// Who owns a Postgres database, and connects to it.
  enum Owner {
    case superuser
    /// As on a hosted service.
    case ordinaryRole
  }

  let engine: Engine
  let folder: Folder
  let server: PostgresServer?
  /// The name of the Postgres database, and of its ordinary role.
  let name = "test_" + UUID().uuidString.prefix(8).lowercased()
  /// What follows `--database`.
  let location: String
  /// The variables of every invocation.
  var environment: [String: String]
  /// The top-level settings of the next policy.
  var settings = "pad: false"

  /// `policy` is the inside of a flow mapping of tables.
  init(
    _ engine: Engine, _ sql: String = Fixture.customers(), policy: String = Fixture.customersPolicy,
    owner: Owner = .superuser, on server: PostgresServer? = nil
  ) throws {
    self.engine = engine
    self.server = try engine == .postgres ? server ?? .shared() : nil
    folder = try Folder()
    let user = owner == .superuser ? "postgres" : name
    location = self.server?.url(database: name, user: user) ?? folder["app.sqlite"]
    environment = ["MIGRATOR_DATABASE": location, "MIGRATOR_KEY": Fixture.key, "HOME": folder.path]
    // Should a test unset the location, libpq's defaults still lead to no server but the test's.
    environment["PGHOST"] = self.server?.socketFolder ?? folder.path
    if let admin = try self.server?.connect() {
      if owner == .ordinaryRole { try admin.execute("CREATE ROLE \(name) LOGIN") }
      try admin.execute("CREATE DATABASE \(name) OWNER \(user)")
    }
    try execute(sql)
    try setPolicy(policy)
  }

  deinit {
    guard let server, !server.isPrivate, let admin = try? server.connect() else { return }
    try? admin.execute("DROP DATABASE \(name) WITH (FORCE)")
    try? admin.execute("DROP ROLE IF EXISTS \(name)")
  }

  func setPolicy(_ tables: String) throws {
    try folder.write("version: 1\n\(settings)\ntables: {\(tables)}\n", to: "migrator.yaml")
  }

  func connect() throws -> any Connection {
    try engine == .sqlite ? SQLiteConnection(path: location) : PostgresConnection(url: location)
  }

  func connectAsSuperuser() throws -> any Connection {
    try server.map { try PostgresConnection(url: $0.url(database: name)) } ?? connect()
  }

  /// A session in a transaction that keeps every other writer out of `table`.
  func lock(_ table: String) throws -> any Connection {
    let session = try connect()
    try session.execute(engine.either(sqlite: "BEGIN IMMEDIATE", postgres: "BEGIN; LOCK \(table) IN SHARE MODE"))
    return session
  }

  func query(_ sql: String) throws -> Rows { try connect().query(sql) }

  /// The paths of the snapshots, with any partial ones.
  func snapshots() throws -> [String] { try folder.files().filter { $0.contains(/\.snapshot(\.partial)?$/) } }

  /// Starts `migrator` with the words of `line`. A nil in `changes` unsets a variable.
  /// `wrapper` is a command, such as `prlimit`, that the binary is started through.
  func start(
    _ line: String, json: Bool = true, environment changes: [String: String?] = [:], input: String = "",
    through wrapper: [String] = []
  ) throws -> Invocation {
    let words = line.split(separator: " ").map(String.init)
    let arguments = words + (skipsScrub(words) ? ["--no-scrub"] : []) + (json ? ["--json"] : [])
    var variables = environment
    for (name, value) in changes { variables[name] = value }
    let process = try Subprocess(
      wrapper + [Invocation.binary] + arguments, in: folder.path, environment: variables, input: input)
    return Invocation(process: process, arguments: arguments, sharesServer: sharesServer)
  }

  /// Whether other tests use its server. Their transactions would hold a scrub up.
  var sharesServer: Bool { server?.isPrivate == false }

  private func skipsScrub(_ words: [String]) -> Bool {
    sharesServer && ["run", "rotate"].contains(words.first)
      && Set(words).isDisjoint(with: ["--scrub", "--no-scrub", "--max-lock"])
  }

  /// Runs `migrator` to its end, and requires that exit status unless it is nil.
  @discardableResult
  func migrator(
    _ line: String, exits status: Int32? = 0, saying reason: String? = nil, json: Bool = true,
    environment: [String: String?] = [:], input: String = "", through wrapper: [String] = [],
    sourceLocation: SourceLocation = #_sourceLocation
  ) throws -> Output {
    try start(line, json: json, environment: environment, input: input, through: wrapper)
      .finish(exits: status, saying: reason, sourceLocation: sourceLocation)
  }

  /// Runs, verifies and rolls back, and expects the database to be exactly as it was. Returns the run's output.
  @discardableResult
  func expectRoundTrip(
    sealing count: Int, flags: String = "", sourceLocation: SourceLocation = #_sourceLocation,
    whileEncrypted: () throws -> Void = {}
  ) throws -> Output {
    let before = try dump()
    let run = try migrator("run \(flags)", sourceLocation: sourceLocation)
    #expect(try dump().sealed == count, sourceLocation: sourceLocation)
    let verified = try migrator("verify", sourceLocation: sourceLocation).json["counts"]["sealed"].int
    #expect(verified == count, sourceLocation: sourceLocation)
    try whileEncrypted()
    try migrator("rollback \(flags)", sourceLocation: sourceLocation)
    try expectDump(before, sourceLocation: sourceLocation)
    return run
  }
}
