import Foundation

/// A server with no TCP port: the one that `make test` starts, or a private one that a test may stop and search.
final class PostgresServer: Sendable {
  /// What runs a command as the server's user. Postgres refuses to run as root.
  static let asOwner = geteuid() == 0 ? ["setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"] : []

  let socketFolder: String
  private let privateFolder: Folder?

  var dataFolder: String { "\(socketFolder)/data" }

  static func shared() throws -> PostgresServer {
    PostgresServer(socketFolder: try testSetting("MIGRATOR_TEST_PGHOST"))
  }

  private init(socketFolder: String) {
    self.socketFolder = socketFolder
    privateFolder = nil
  }

  /// Starts a private server: a new one, or a streaming replica of `primary`.
  init(settings: [String] = [], replicating primary: PostgresServer? = nil) throws {
    let folder = try Self.ownedFolder()
    (socketFolder, privateFolder) = (folder.path, folder)
    if let primary {
      try tool("pg_basebackup", "--dbname", primary.url(), "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
    } else {
      try tool("initdb", "-Upostgres", "-Atrust", "-EUTF8", "--locale=C.UTF-8", "--wal-segsize=1", "--no-sync")
    }
    let basics = ["listen_addresses = ''", "unix_socket_directories = '\(socketFolder)'", "fsync = off"]
    try folder.write((basics + settings).joined(separator: "\n") + "\n", to: "data/postgresql.conf")
    try start()
  }

  deinit { try? crash() }

  /// A folder that the server's user can write.
  static func ownedFolder() throws -> Folder {
    let folder = try Folder()
    if !asOwner.isEmpty { try Subprocess.check(["chown", "postgres", folder.path]) }
    return folder
  }

  static func has(_ name: String) throws -> Bool {
    try shared().connect().int("SELECT count(*) FROM pg_available_extensions WHERE name = '\(name)'") == 1
  }

  var isPrivate: Bool { privateFolder != nil }

  func url(database: String = "postgres", user: String = "postgres") -> String {
    "postgresql://\(user)@/\(database)?host=\(socketFolder)"
  }

  func connect() throws -> PostgresConnection { try PostgresConnection(url: url()) }

  func log() throws -> String { try own().text("log") }

  /// `wrapper` is a command, such as `prlimit`, that the server is started through.
  func start(through wrapper: [String] = []) throws {
    try tool("pg_ctl", "start", "--wait", "--log", own()["log"], through: wrapper)
  }

  /// Stops it with no checkpoint, as a power cut would.
  func crash() throws { try tool("pg_ctl", "stop", "--wait", "--mode=immediate") }

  func promote() throws { try tool("pg_ctl", "promote", "--wait") }

  /// Replaces the rules for logging in.
  func authenticate(by rules: String) throws {
    try own().write(rules, to: "data/pg_hba.conf")
    try crash()
    try start()
  }

  private func own() throws -> Folder {
    guard let privateFolder else { throw HarnessError("the shared server is not one test's to manage") }
    return privateFolder
  }

  private func tool(_ name: String, _ arguments: String..., through wrapper: [String] = []) throws {
    let program = try "\(testSetting("PG_BIN"))/\(name)"
    try Subprocess.check(Self.asOwner + wrapper + [program, "--pgdata", own()["data"]] + arguments)
  }
}
