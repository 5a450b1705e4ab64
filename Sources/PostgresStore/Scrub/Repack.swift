import ChildProcess
import StoreAPI

/// Rewrites a table with pg_repack, which copies it beside the application and locks it only to swap the files.
final class Repack {
  /// It logs the writes that the copy has to catch up with, ours too.
  static let trigger = "repack_trigger"
  /// The first half of the advisory lock that it holds on a table. The second is the table's id, less 2³¹.
  private static let lock = 16_185_446

  private let server: Server
  private let program: String

  /// Nil unless the database has the extension, and this machine a client of the same version.
  init?(on server: Server) throws {
    let query =
      "SELECT min(extversion) FROM pg_extension WHERE extname = 'pg_repack' AND has_schema_privilege(to_regnamespace('repack'), 'USAGE')"
    guard !server.isPooled, let version = try server.run(query, under: .catalog).text() else { return nil }
    let candidates = ["/usr/lib/postgresql/\(server.version)/bin/pg_repack", "pg_repack"]
    let found = candidates.first {
      let said = try? ChildProcess([$0, "--version"], environment: Self.inherited, capturesErrors: true).finish().output
      return said.map { String(decoding: $0, as: UTF8.self) } == "pg_repack \(version)\n"
    }
    guard let found else { return nil }
    self.server = server
    program = found
  }

  private static var inherited: [String: String] {
    ProcessInfo.processInfo.environment.filter { ["PATH", "HOME"].contains($0.key) || $0.key.hasPrefix("KRB5") }
  }

  /// It needs a key to catch up by, and gives up on an invalid index.
  func takes(_ heap: Heap) throws -> Bool {
    let query = """
      SELECT EXISTS (SELECT FROM repack.primary_keys WHERE indrelid = c.oid) AND relpersistence = 'p'
        AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND NOT indisvalid) AND relkind = 'r'
      FROM pg_class c WHERE oid = $1::text::regclass
      """
    return try server.run("SELECT has_table_privilege('repack.primary_keys', 'SELECT')").isTrue
      && server.run([Statement(query, heap.name)]).isTrue
  }

  /// Returns whether it said that it succeeded. `wait` throws once it has been held up for too long.
  func rewrite(_ heap: Heap, within limit: LockLimit, wait: (String) throws -> Void) throws -> Bool {
    var variables = server.connection.variables.merging(Self.inherited) { own, _ in own }
    var settings = limit.queueingOnly
    if server.version >= 14 { settings += [Settings.clientCheck, ("idle_session_timeout", "0")] }
    if server.version >= 17 { settings.append(("transaction_timeout", "0")) }
    variables["PGOPTIONS"] = ([variables["PGOPTIONS"] ?? ""] + settings.map { "-c \($0)=\($1)" }).joined(separator: " ")
    // Without --no-kill-backend, it would end the application's connections.
    let flags = [
      "--no-kill-backend", "--no-superuser-check", "--no-analyze", "--no-order", "--no-password", "--wait-timeout=1",
    ]
    let child = try ChildProcess(
      [program] + flags + ["--table=\(heap.name)"], environment: variables, capturesErrors: true)
    RunningQueries.add(self) { child.interrupt() }
    defer { RunningQueries.remove(self) }
    do {
      // What it says may quote a row, and is not passed on.
      while let said = child.nextOutput(waiting: 500) {
        if said.contains("Waiting for".utf8) { try wait("pg_repack waits for an older transaction") }
        // Its own requests for a lock are too short for autovacuum to give way to.
        if try heap.isBeingVacuumed(on: server) { try? heap.awaitMaintenance(on: server) }
      }
    } catch {
      child.interrupt()
      _ = child.finish()
      throw error
    }
    return child.wait() == nil
  }

  /// Removes the trigger, the log and the half-made copy that a killed run leaves. Throws `busy` if one is at work still.
  static func clear(_ tables: [TableName], within limit: LockLimit) throws {
    let query = """
      SELECT c.oid::text AS id, c.oid::regclass::text AS name, EXISTS (
          SELECT FROM pg_locks WHERE locktype = 'advisory' AND classid = \(lock) AND objid::int8 = c.oid::int8 # 2147483648
            AND database = (SELECT oid FROM pg_database WHERE datname = current_database())) AS is_running
      FROM pg_class c WHERE c.oid IN (SELECT tgrelid FROM pg_trigger WHERE tgname = '\(trigger)')
        AND coalesce(pg_partition_root(c.oid), c.oid) IN (SELECT to_regclass(name) FROM json_array_elements_text($1::text::json) AS name)
      """
    let names = String(decoding: try JSONEncoder().encode(tables.map(\.sql)), as: UTF8.self)
    for table in try limit.server.fetch(Leftover.self, Statement(query, names)) {
      guard !table.isRunning else { throw StoreError(.busy, "pg_repack is at work on \(table.name)") }
      let id = table.id
      let removals = [
        "DROP TRIGGER \(trigger) ON \(table.name)", "DROP TABLE IF EXISTS repack.table_\(id), repack.log_\(id)",
        "DROP TYPE IF EXISTS repack.pk_\(id)",
      ]
      try limit.server.transaction { try removals.forEach(limit.run) }
    }
  }

  private struct Leftover: Decodable {
    var id: String
    var name: String
    var isRunning: Bool
  }
}
