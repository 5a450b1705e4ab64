import StoreAPI
import Wording

/// Jittered, growing pauses between attempts, up to `Limits.maxWait`.
struct Backoff {
  private let pacer: Pacer
  private var firstFailure: Double?
  private var attempts = 0

  init(_ pacer: Pacer) {
    self.pacer = pacer
  }

  mutating func reset() { (firstFailure, attempts) = (nil, 0) }

  /// Returns when it is time to try again, or throws because patience has run out.
  mutating func wait(after error: StoreError) throws {
    let since = firstFailure ?? pacer.elapsed
    firstFailure = since
    guard pacer.elapsed - since < pacer.limits.maxWait else {
      throw MigrationError(
        .failed, "gave up after \(Int(pacer.elapsed - since)) s: \(error.message)",
        hint: (error.hint.map { $0 + "; " } ?? "")
          + "nothing is lost: repeat the command, or allow more with \(option: .maxWait)")
    }
    let longest = min(0.05 * Double(1 << min(attempts, 6)), 2)
    attempts += 1
    let reason: Throttle.Reason = error.kind == .connectionLost ? .connection : .lock
    try pacer.wait(Throttle(reason: reason, message: error.message, seconds: .random(in: longest / 2...longest)))
  }

  /// Repeats `body` for as long as it fails to get a lock.
  static func retrying<Result>(_ pacer: Pacer, _ body: () throws -> Result) throws -> Result {
    var backoff = Backoff(pacer)
    return try StoreError.retryingWhileBusy(body) { try backoff.wait(after: $0) }
  }
}
