import Dispatch

/// One piece of work at a time, on another thread. What the work uses is its own until it has been waited for.
final class Errand: @unchecked Sendable {
  private let queue: DispatchQueue
  private let running = DispatchGroup()
  private var failure: (any Error)?

  init(_ label: String) { queue = DispatchQueue(label: label) }

  var isRunning: Bool { running.wait(timeout: .now()) == .timedOut }

  func start(_ work: @escaping () throws -> Void) {
    nonisolated(unsafe) let work = work
    queue.async(group: running) {
      do { try work() } catch { self.failure = error }
    }
  }

  func wait() { running.wait() }

  /// Waits, and throws what the work has thrown.
  func finish() throws {
    wait()
    if let failure { throw failure }
  }

  /// Waits, and forgets any failure.
  func reset() {
    wait()
    failure = nil
  }
}
