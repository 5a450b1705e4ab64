import StoreAPI
import Wording

/// Has the server end a transaction that keeps the application out for too long.
struct LockClock {
  /// Bytes a second, on a slow server. They only decide what is tried: the timeout decides what is allowed.
  static let rewriteRate = 50e6
  static let scanRate = 400e6
  /// Through our own hands, and back.
  static let sweepRate = 0.5e6
  /// What takes an instant, such as recording the work that is done, gets that instant even if the time is up.
  private static let instant = 0.15

  /// In seconds. Nil is no limit.
  var limit: Double?
  private var start: ContinuousClock.Instant?

  var isRunning: Bool { start != nil }

  /// How long a request for a lock may queue the application behind it.
  var queueing: String { limit.flatMap { $0 * 600 < 500 ? "\(max(1, Int($0 * 600)))ms" : nil } ?? Settings.lockTimeout }

  mutating func run(since instant: ContinuousClock.Instant) { if limit != nil { start = start ?? instant } }

  mutating func stop() { start = nil }

  private var secondsLeft: Double? {
    start.flatMap { start in limit.map { $0 - start.duration(to: .now) / .seconds(1) } }
  }

  func timeout(for settings: Settings) -> Statement? {
    secondsLeft.map { left in
      let milliseconds = min(1000 * max(left, settings == .catalog ? 1 : Self.instant), Double(Int32.max))
      return Statement("SET LOCAL statement_timeout = \(Int(milliseconds))")
    }
  }

  /// For work in many statements, none of which is long.
  func requireTimeLeft() throws {
    if let secondsLeft, secondsLeft < -Self.instant { throw exceeded }
  }

  func explaining(_ error: any Error) -> any Error {
    isRunning && (error as? StoreError)?.message == ServerFailure.cancellation ? exceeded : error
  }

  private var exceeded: StoreError {
    StoreError(
      .tooLong, "the table would be locked for more than \(limit ?? 0) s",
      hint: "in a quiet hour, repeat the command with a longer \(option: .maxLock)")
  }
}
