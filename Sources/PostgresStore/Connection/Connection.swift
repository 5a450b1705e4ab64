import CPostgres
import StoreAPI
import Wording

/// One libpq connection. Statements travel in pipelines, so that a whole transaction can take one round trip.
final class Connection {
  /// Statements that were sent together, and what has come back of them so far.
  final class Flight {
    fileprivate(set) var results: [QueryResult] = []
    fileprivate var failure: StoreError?
    /// For each result that is still to come, the statement that it prepares, if that is what it does.
    fileprivate var expected: ArraySlice<(sql: String, name: String)?> = []
    /// The synchronization points that are still to come.
    fileprivate var syncs = 0
  }

  private static let copyChunk = 1 << 20

  /// Whether repeated statements are prepared under a name, which a pooler would mix up between its clients.
  var namesStatements = false

  private let handle: OpaquePointer
  private var pending: Flight?
  private var prepared: [String: String] = [:]
  private var namesUsed = 0

  init(to address: Address, encoding: String = "UTF8") throws {
    let options = address.options + [("client_encoding", encoding)]
    let names = Buffers(cStrings: options.map(\.0))
    let values = Buffers(cStrings: options.map(\.1))
    let opened = names.withPointers { names in values.withPointers { PQconnectdbParams(names, $0, 1) } }
    guard let opened, PQstatus(opened) == CONNECTION_OK else {
      defer { PQfinish(opened) }
      throw StoreError(
        .unusable, "cannot connect to Postgres: \(Self.complaint(of: opened))",
        hint: "check the URL and the login; PG* variables, ~/.pgpass and service files work as they do for psql")
    }
    handle = opened
    // A notice may quote a value.
    PQsetNoticeReceiver(handle, { _, _ in }, nil)
    RunningQueries.add(self, cancel: Cancellation(of: handle).send)
  }

  deinit {
    RunningQueries.remove(self)
    PQfinish(handle)
  }

  var label: String { "\(String(cString: PQdb(handle))) on \(String(cString: PQhost(handle)))" }
  var announcedProcessID: Int { Int(PQbackendPID(handle)) }
  var isInTransaction: Bool { [PQTRANS_INTRANS, PQTRANS_INERROR].contains(PQtransactionStatus(handle)) }

  /// The variables that lead another of libpq's clients to the same server, as the same role.
  var variables: [String: String] {
    let options = PQconninfo(handle)
    defer { PQconninfoFree(options) }
    var variables: [String: String] = [:]
    for option in ConnectionOption.all(in: options) { if let name = option.variable { variables[name] = option.value } }
    for (name, value) in [
      ("PGHOST", PQhost(handle)), ("PGHOSTADDR", PQhostaddr(handle)), ("PGPORT", PQport(handle)),
      ("PGPASSWORD", PQpass(handle)),
    ] {
      variables[name] = value.map { String(cString: $0) }
    }
    return variables.filter { !$1.isEmpty && !["PGAPPNAME", "PGSERVICE"].contains($0) }
  }

  func reportedSetting(_ name: String) -> String? { PQparameterStatus(handle, name).map { String(cString: $0) } }

  /// Notices, without waiting, that the server has hung up on an idle connection.
  func checkAlive() throws {
    // The first read may bring only the server's farewell.
    guard PQconsumeInput(handle) == 1, PQconsumeInput(handle) == 1 else { throw lost }
  }

  /// Sends without waiting. Outside a transaction block, the statements are one transaction.
  /// `cleanUp` runs after them even if one of them fails.
  func send(_ statements: [Statement], cleanUp: [Statement] = []) throws -> Flight {
    land()
    try FaultInjection.step()
    guard PQenterPipelineMode(handle) == 1 else { throw lost }
    let flight = Flight()
    for group in cleanUp.isEmpty ? [statements] : [statements, cleanUp] {
      for statement in group {
        guard queue(statement, in: flight), !statement.isAwaited || PQsendFlushRequest(handle) == 1 else { throw lost }
      }
      guard PQpipelineSync(handle) == 1 else { throw lost }
      flight.syncs += 1
    }
    pending = flight
    return flight
  }

  /// Makes room for new statements, if more than `kept` are prepared.
  func forgetPreparedStatements(ifOver kept: Int = 0) throws {
    land()
    guard prepared.count > kept else { return }
    try execute("DEALLOCATE ALL")
    prepared = [:]
  }

  /// Waits for one statement, while the server goes on with those after it.
  func result(_ position: Int, of flight: Flight) throws -> QueryResult {
    while pending === flight && flight.results.count <= position { receive(into: flight) }
    guard position < flight.results.count else { throw flight.failure ?? lost }
    return flight.results[position]
  }

  @discardableResult
  func finish(_ flight: Flight) throws -> [QueryResult] {
    if pending === flight { land() }
    if let failure = flight.failure { throw failure }
    return flight.results
  }

  /// Runs statements that take no parameters, by the simple protocol, which leaves no snapshot open behind it.
  @discardableResult
  func execute(_ script: String) throws -> QueryResult {
    land()
    return try checked(PQexec(handle, script))
  }

  /// Runs a script that ends in COPY FROM STDIN.
  func copy(_ data: [UInt8], after script: String) throws {
    try FaultInjection.step()
    try execute(script)
    for start in stride(from: 0, to: data.count, by: Self.copyChunk) {
      let sent = data[start...].prefix(Self.copyChunk).withUnsafeBytes {
        PQputCopyData(handle, $0.baseAddress?.assumingMemoryBound(to: CChar.self), Int32($0.count))
      }
      guard sent == 1 else { throw lost }
    }
    guard PQputCopyEnd(handle, nil) == 1 else { throw lost }
    defer { while let rest = PQgetResult(handle) { PQclear(rest) } }
    _ = try checked(PQgetResult(handle))
  }

  /// Takes in whatever is still on its way, and leaves it with its flight.
  func land() {
    while let flight = pending { receive(into: flight) }
    RunningQueries.haltIfLeaving()
  }

  private func queue(_ statement: Statement, in flight: Flight) -> Bool {
    let parameters = Buffers(statement.parameters)
    let count = Int32(parameters.lengths.count)
    let binary = parameters.lengths.map { _ in Int32(1) }
    var name = statement.isRepeated ? prepared[statement.sql] : nil
    if name == nil && statement.isRepeated && namesStatements && prepared.count < 100 {
      namesUsed += 1
      name = "migrator_\(namesUsed)"
      guard PQsendPrepare(handle, name, statement.signed, count, nil) == 1 else { return false }
      flight.expected.append(name.map { (statement.sql, $0) })
    }
    flight.expected.append(nil)
    return parameters.withPointers { values in
      guard let name else {
        return PQsendQueryParams(handle, statement.signed, count, nil, values, parameters.lengths, binary, 0) == 1
      }
      return PQsendQueryPrepared(handle, name, count, values, parameters.lengths, binary, 0) == 1
    }
  }

  private func receive(into flight: Flight) {
    // One nil separates two statements' results.
    let next = PQgetResult(handle) ?? PQgetResult(handle)
    switch PQresultStatus(next) {
    case PGRES_PIPELINE_ABORTED:
      PQclear(next)
    case PGRES_PIPELINE_SYNC:
      PQclear(next)
      flight.syncs -= 1
      guard flight.syncs == 0 else { return }
      PQexitPipelineMode(handle)
      pending = nil
    default:
      do {
        let result = try checked(next)
        if case let (sql, name)?? = flight.expected.popFirst() {
          prepared[sql] = name
        } else {
          flight.results.append(result)
        }
      } catch {
        flight.failure = flight.failure ?? error
      }
      if next == nil || PQstatus(handle) == CONNECTION_BAD { (flight.failure, pending) = (lost, nil) }
    }
  }

  private func checked(_ pointer: OpaquePointer?) throws(StoreError) -> QueryResult {
    RunningQueries.haltIfLeaving()
    guard let pointer else { throw lost }
    let result = QueryResult(owning: pointer)
    guard PQresultStatus(pointer) == PGRES_FATAL_ERROR else { return result }
    throw PQstatus(handle) == CONNECTION_BAD ? lost : result.failure.map(StoreError.init) ?? lost
  }

  /// libpq's own message is not used, since it repeats the server's last error with its DETAIL.
  private var lost: StoreError {
    let complaint = String(cString: PQerrorMessage(handle))
    guard !complaint.hasPrefix("out of memory"), !complaint.hasPrefix("cannot allocate memory") else {
      return StoreError(
        .other, "this process ran out of memory", hint: "nothing is lost: repeat the command with more memory")
    }
    return StoreError(.connectionLost, "the connection to Postgres was lost")
  }

  private static func complaint(of handle: OpaquePointer?) -> String {
    String(String(cString: PQerrorMessage(handle)).prefix { $0 != "\n" })
  }
}

/// Byte strings, to be lent to C as an array of pointers that ends in NULL.
private struct Buffers {
  private let parts: [[UInt8]]

  init(_ parts: [[UInt8]]) { self.parts = parts }

  init(cStrings: [String]) { self.init(cStrings.map { Array($0.utf8) + [0] }) }

  var lengths: [Int32] { parts.map { Int32($0.count) } }

  func withPointers<Result>(_ body: ([UnsafePointer<CChar>?]) -> Result) -> Result {
    var pointers: [UnsafePointer<CChar>?] = []
    func lend(from index: Int) -> Result {
      guard index < parts.count else { return body(pointers + [nil]) }
      // An empty part, too, needs an address.
      return (parts[index].isEmpty ? [0] : parts[index]).withUnsafeBytes {
        pointers.append($0.baseAddress?.assumingMemoryBound(to: CChar.self))
        return lend(from: index + 1)
      }
    }
    return lend(from: 0)
  }
}
