import ChildProcess
import StoreAPI
import Wording

/// A Postgres server with no TCP port, in a private folder that goes when this is released or the process dies.
final class ThrowawayServer: Sendable {
  static let superuser = "postgres"

  let programs: Programs
  let folder: String
  /// Postgres refuses to run as root. A dump is code, so it does not get the account that owns the real servers either.
  private let account: (user: uid_t, group: gid_t)?
  private let launcher: [String]
  private let undertaker: Undertaker

  init(_ programs: Programs) throws {
    self.programs = programs
    // Not TMPDIR: a socket's path must be short, and the server's account must be able to reach it.
    var template = Array("/tmp/migrator-dump.XXXXXX".utf8CString)
    guard
      let made = template.withUnsafeMutableBufferPointer({
        $0.baseAddress.flatMap { mkdtemp($0) }.map { String(cString: $0) }
      })
    else { throw StoreError(.unusable, "cannot make a folder in /tmp: \(String(cString: strerror(errno)))") }
    folder = made
    account = geteuid() == 0 ? getpwnam("nobody").map { ($0.pointee.pw_uid, $0.pointee.pw_gid) } : nil
    launcher =
      account.map { ["/usr/bin/setpriv", "--reuid=\($0.user)", "--regid=\($0.group)", "--clear-groups"] } ?? []
    let data = ["--pgdata", made + "/data"]
    let stop = launcher + [programs.path(of: "pg_ctl"), "stop", "--mode", "immediate"] + data
    undertaker = try Undertaker(running: stop, thenRemoving: made, environment: programs.environment)

    try adopt(made)
    try run(
      "initdb",
      data + [
        "--username", Self.superuser, "--auth", "trust", "--encoding", "UTF8", "--locale", "C.UTF-8", "--no-sync",
      ])
    let settings = [
      "listen_addresses=''", "unix_socket_directories=\(made)", "fsync=off", "autovacuum=off",
      "max_logical_replication_workers=0", "max_locks_per_transaction=1024", "lc_messages=C",
    ]
    try run(
      "pg_ctl",
      ["start", "--wait", "--log", made + "/log", "--options", settings.map { "-c " + $0 }.joined(separator: " ")]
        + data)
  }

  deinit { undertaker.finish() }

  /// Everything is spelled out, since libpq would take what is not from the environment.
  func url(of database: String) -> String {
    let name = database.replacing("\\", with: "\\\\").replacing("'", with: "\\'")
    return "host=\(folder) hostaddr='' port=5432 user=\(Self.superuser) dbname='\(name)' options='' sslmode=disable"
  }

  /// Gives a file to the server's account.
  func adopt(_ path: String) throws {
    guard let account, chown(path, account.user, account.group) != 0 else { return }
    throw StoreError(.unusable, "cannot give \(path) to the user nobody: \(String(cString: strerror(errno)))")
  }

  @discardableResult
  func psql(_ arguments: [String], in database: String = "template1") throws -> String {
    try run(
      "psql", ["--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--dbname", url(of: database)] + arguments)
  }

  @discardableResult
  private func run(_ program: String, _ arguments: [String]) throws -> String {
    try programs.run(program, arguments, through: launcher)
  }
}
