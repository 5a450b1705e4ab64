import StoreAPI
import Synchronization
import Wording

/// Holds all of a command's jobs to the operator's limits.
final class Pacer: Sendable {
  private struct Account {
    var batches = 0
    /// When the rows walked so far are paid for, in seconds since the start.
    var paidUntil = 0.0
    var lagCheckedAt = -Double.infinity
    var announcedAt: [Throttle.Reason: Double] = [:]
    var progressAt = 0.0
  }

  let limits: Limits
  let emit: @Sendable (Event) -> Void
  private let stop: StopRequest
  private let start = ContinuousClock.now
  private let account = Mutex(Account())

  init(limits: Limits, stop: StopRequest, emit: @escaping @Sendable (Event) -> Void) {
    self.limits = limits
    self.stop = stop
    self.emit = emit
  }

  var elapsed: Double { start.duration(to: .now) / .seconds(1) }
  var batches: Int { account.withLock { $0.batches } }

  func checkSignal() throws(Stop) { try stop.check() }

  func checkStop() throws(Stop) {
    try stop.check()
    if let limit = limits.maxDuration, elapsed >= limit.amount { throw limit.stop }
  }

  func claimBatch() throws(Stop) {
    let granted = account.withLock { account in
      guard account.batches < limits.maxBatches?.amount ?? .max else { return false }
      account.batches += 1
      return true
    }
    if !granted, let limit = limits.maxBatches { throw limit.stop }
  }

  /// For a batch that did not commit.
  func returnBatch() { account.withLock { $0.batches -= 1 } }

  func charge(rows: Int) {
    guard let rate = limits.maxRate else { return }
    // A pause earns a tenth of a second's credit at most, so that no burst follows it.
    account.withLock { $0.paidUntil = max($0.paidUntil, elapsed - 0.1) + Double(rows) / rate }
  }

  /// Waits until the rate and the replicas allow another batch. `beforeWaiting` must give up every lock.
  func awaitTurn(in store: any RowStore, beforeWaiting: () throws -> Void) throws {
    try checkStop()
    let ahead = account.withLock { $0.paidUntil } - elapsed
    if let rate = limits.maxRate, ahead > 0 {
      try beforeWaiting()
      try wait(Throttle(reason: .rate, message: "keeping to \(Int(rate.rounded(.up)).grouped) rows/s", seconds: ahead))
    }
    guard let limit = limits.maxLag, elapsed - account.withLock({ $0.lagCheckedAt }) > 0.25 else { return }
    try beforeWaiting()
    while case let lag = try store.replicationLag(), lag > limit {
      try wait(Throttle(reason: .lag, message: "a replica is \(Int(lag.rounded(.up))) s behind", seconds: 0.5))
    }
    account.withLock { $0.lagCheckedAt = elapsed }
  }

  func wait(_ throttle: Throttle) throws(Stop) {
    let isNews = account.withLock { account in
      guard elapsed - account.announcedAt[throttle.reason, default: -.infinity] >= 1 else { return false }
      account.announcedAt[throttle.reason] = elapsed
      return true
    }
    if isNews { emit(.throttled(throttle)) }
    try stop.sleep(seconds: min(throttle.seconds, (limits.maxDuration?.amount ?? 86_400 + elapsed) - elapsed))
    try checkStop()
  }

  func show(_ progress: Progress) {
    let isDue = account.withLock { account in
      guard progress.rowsDone >= progress.rowsTotal || elapsed - account.progressAt > 0.2 else { return false }
      account.progressAt = elapsed
      return true
    }
    if isDue { emit(.progress(progress)) }
  }
}
