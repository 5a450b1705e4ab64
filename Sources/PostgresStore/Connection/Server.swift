import StoreAPI
import Wording

/// A connection with its transactions, which nest as savepoints.
final class Server {
  let connection: Connection
  /// Whether everything happens in one transaction that is never committed.
  let isSandbox: Bool
  /// Whether a pooler stands in between, so that nothing may outlast a transaction.
  let isPooled: Bool
  private(set) var depth = 0
  /// The major version.
  let version: Int
  /// Whether the database has Citus.
  let hasWorkers: Bool
  var lockClock = LockClock()
  var obeysRowSecurity = false
  /// Whether `Settings.clientCheck` has to be repeated in each transaction.
  private let checksClient: Bool
  private let settings: [Settings: Statement]

  init(at address: Address, for access: StoreAccess) throws {
    var connection = try Connection(to: address)
    // Such a database holds bytes in no known encoding, and hands them to a UTF8 client only if they happen to be valid.
    if connection.reportedSetting("server_encoding") == "SQL_ASCII" {
      connection = try Connection(to: address, encoding: "SQL_ASCII")
    }
    let schema = address.schema.map { "SET LOCAL search_path = \(SQLText.quote($0)); " } ?? ""
    // The schemas of operator classes join the path, or `>` could disagree with ORDER BY on a type such as citext.
    let facts = try connection.execute(
      """
      \(schema)SELECT pg_backend_pid(), current_setting('server_version_num'), concat_ws(', ',
        (SELECT string_agg(quote_ident(name), ', ') FROM unnest(current_schemas(false)) AS name),
        (SELECT string_agg(DISTINCT quote_ident(nspname), ', ') FROM pg_opclass
         JOIN pg_namespace n ON n.oid = opcnamespace WHERE opcdefault AND nspname <> 'pg_catalog')),
        EXISTS (SELECT FROM pg_extension WHERE extname = 'citus')
      """)
    guard facts.integer(0, 1) >= 130000 else {
      throw StoreError(.unusable, "this server is older than Postgres 13", hint: "upgrade it first")
    }
    self.connection = connection
    isSandbox = access == .sandbox
    isPooled = facts.integer() != connection.announcedProcessID
    connection.namesStatements = !isPooled
    version = facts.integer(0, 1) / 10_000
    hasWorkers = facts.text(0, 3) == "t"
    if !isPooled { try connection.execute("\(Settings.pinning.sql); \(Settings.liftingTimeouts)") }
    // Servers before 14, and some systems, cannot do this. Behind a pooler, this only finds out.
    let watch = Settings.statement([Settings.clientCheck], isLocal: isPooled)
    let checksClient = (try? connection.execute(watch.sql)) != nil && isPooled
    self.checksClient = checksClient
    let path = facts.text(0, 2) ?? ""
    var others = hasWorkers ? Workers.settings : []
    if access == .reading || access == .planning { others.append(("transaction_read_only", "on")) }
    if checksClient { others.append(Settings.clientCheck) }
    if isPooled && version >= 17 { others.append(("transaction_timeout", "0")) }
    settings = Dictionary(
      uniqueKeysWithValues: Settings.allCases.map {
        ($0, $0.statement(searchPath: path, isPinned: connection.namesStatements, adding: others))
      })
    // A table with deferred checks pending cannot be altered.
    if isSandbox {
      try connection.execute("\(Self.begin); SET CONSTRAINTS ALL IMMEDIATE")
      try greetWorkers()
    }
  }

  private func greetWorkers() throws {
    if hasWorkers { try connection.finish(connection.send(Workers.opening)) }
  }

  private static let begin = "BEGIN ISOLATION LEVEL READ COMMITTED"

  /// Whether what is sent now would be a transaction of its own.
  var isIdle: Bool { depth == 0 && !isSandbox }

  func prelude(_ settings: Settings) -> [Statement] {
    [self.settings[settings], lockClock.timeout(for: settings)].compactMap(\.self)
      + (obeysRowSecurity ? [Settings.statement([("row_security", "on")])] : [])
  }

  /// Runs statements as a unit, and returns the last one's result.
  @discardableResult
  func run(_ statements: [Statement], under settings: Settings = .general) throws -> QueryResult {
    // A failure must not take the sandbox with it.
    let reachesWorkers = hasWorkers && settings != .catalog
    if (isSandbox || reachesWorkers) && depth == 0 { return try transaction { try run(statements, under: settings) } }
    let all = prelude(settings) + (reachesWorkers ? Workers.prelude(settings) : []) + statements
    let flight = try connection.send(all)
    try connection.finish(flight)
    return try connection.result(all.count - 1, of: flight)
  }

  @discardableResult
  func run(_ sql: String, under settings: Settings = .general) throws -> QueryResult {
    try run([Statement(sql)], under: settings)
  }

  /// Reads the catalog. A row's columns are matched to properties by name.
  func fetch<Row: Decodable>(_ type: Row.Type, _ query: Statement) throws -> [Row] {
    var query = query
    query.sql = "SELECT coalesce(json_agg(fetched), '[]') FROM (\(query.sql)) AS fetched"
    query.isRepeated = true
    let decoder = JSONDecoder()
    decoder.keyDecodingStrategy = .convertFromSnakeCase
    return try decoder.decode([Row].self, from: Data((run([query], under: .catalog).text() ?? "").utf8))
  }

  /// For what cannot run in a transaction. Behind a pooler, the server's own timeouts apply.
  func runAlone(_ sql: String, lockTimeout: String) throws {
    try FaultInjection.step()
    if !isPooled { try connection.execute("SET lock_timeout = '\(lockTimeout)'") }
    try connection.execute(sql)
  }

  /// For what cannot run in a transaction, and must run under these settings even behind a pooler.
  ///
  /// They have to be set for the session, and are put back in the same pipeline: a pooler keeps a client on one server
  /// connection until it has answered all that was sent.
  func runAlone(_ sql: String, under settings: [(String, String)]) throws {
    // A failure comes no sooner than the pause ends, and by then the pooler has the clean-up as well.
    let pause = isPooled ? [Statement("SELECT pg_sleep(0.05)")] : []
    let settings = settings + (checksClient ? [Settings.clientCheck] : [])
    let setting = Statement(Settings.statement(settings, isLocal: false).sql)
    let statements = [Statement("BEGIN")] + pause + [setting, Statement("COMMIT"), Statement(sql)]
    // A short timeout can strike before the COMMIT, and leave the transaction open.
    let resets = ["ROLLBACK"] + settings.map { "RESET \($0.0)" } + (isPooled ? [] : [Settings.pinning.sql])
    try connection.finish(connection.send(statements, cleanUp: resets.map { Statement($0) }))
  }

  /// `start` begins an outermost transaction in another way.
  @discardableResult
  func transaction<Result>(startingWith start: String? = nil, _ body: () throws -> Result) throws -> Result {
    let outer = depth
    let isOutermost = isIdle
    try FaultInjection.step()
    do {
      let opening = enter()
      try connection.execute(isOutermost ? start ?? opening : opening)
      if isOutermost { try greetWorkers() }
      let result = try body()
      try connection.execute(closing)
      leave()
      try FaultInjection.step()
      return result
    } catch {
      let explained = lockClock.explaining(error)
      abandon(to: outer)
      throw explained
    }
  }

  /// Counts a transaction as open, and returns the SQL that the caller must send to open it.
  func enter() -> String {
    defer { depth += 1 }
    return isIdle ? Self.begin : "SAVEPOINT migrator_\(depth)"
  }

  /// The SQL that commits the innermost transaction. Once it has succeeded, the caller calls `leave`.
  var closing: String { depth == 1 && !isSandbox ? "COMMIT" : "RELEASE migrator_\(depth - 1)" }

  func leave() {
    depth -= 1
    if depth == 0 { lockClock.stop() }
  }

  /// Undoes the transactions inside `outer`. A failure here would only hide the error that led to it.
  func abandon(to outer: Int) {
    guard depth > outer else { return }
    depth = outer
    if depth == 0 { lockClock.stop() }
    connection.land()
    guard connection.isInTransaction else { return }
    _ = try? connection.execute(isIdle ? "ROLLBACK" : "ROLLBACK TO migrator_\(outer); RELEASE migrator_\(outer)")
  }
}
