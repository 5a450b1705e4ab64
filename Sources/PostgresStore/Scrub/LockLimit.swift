import StoreAPI

/// Runs statements that keep the application out, under timeouts that the server enforces.
struct LockLimit {
  /// The server ended a statement at the limit, and undid it.
  struct Exceeded: Error {
    var seconds: Double
  }

  /// Longer than the default `deadlock_timeout`, after which autovacuum gives way.
  private static let longestQueueing = 1.2

  let server: Server
  /// Covers the wait in the queue too, since the application's queries line up behind it. Nil is no limit.
  let seconds: Double?

  func run(_ sql: String) throws {
    try watching { try server.run([Settings.statement(timeouts), Statement(sql)]) }
  }

  /// For what cannot run in a transaction.
  func runAlone(_ sql: String) throws {
    try watching { try server.runAlone(sql, under: timeouts) }
  }

  /// For a program whose locks are brief once it has them.
  var queueingOnly: [(String, String)] {
    [("statement_timeout", "0"), ("idle_in_transaction_session_timeout", "0"), timeouts[1]]
  }

  /// The wait for the lock ends first, so that a busy table is tried again, and not taken for a large one.
  private var timeouts: [(String, String)] {
    let queueing = min(Self.longestQueueing, (seconds ?? .infinity) * 0.6)
    return [("statement_timeout", seconds.map(milliseconds) ?? "0"), ("lock_timeout", milliseconds(queueing))]
  }

  /// Never 0, which means no limit. Behind a pooler, never so short that it could end the statement that resets it.
  private func milliseconds(_ seconds: Double) -> String {
    let shortest = server.isPooled ? 50.0 : 1
    return String(Int(min(max(seconds * 1000, shortest), Double(Int32.max))))
  }

  private func watching(_ body: () throws -> Void) throws {
    do {
      try body()
    } catch let error as StoreError where error.message == ServerFailure.cancellation {
      guard let seconds else { throw error }
      throw Exceeded(seconds: seconds)
    }
  }
}
