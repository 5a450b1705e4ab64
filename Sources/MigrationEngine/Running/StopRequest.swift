import Dispatch
import Synchronization

/// Asks a running command to stop at the end of its batch. It may be used from any thread.
package final class StopRequest: Sendable {
  private let reason = Mutex<String?>(nil)
  private let wake = DispatchSemaphore(value: 0)

  package init() {}

  package func request(because reason: String) {
    self.reason.withLock { $0 = $0 ?? reason }
    wake.signal()
  }

  package func check() throws(Stop) {
    if let reason = reason.withLock({ $0 }) { throw Stop(reason: reason) }
  }

  func sleep(seconds: Double) throws(Stop) {
    if wake.wait(timeout: .now() + seconds) == .success { wake.signal() }
    try check()
  }
}

/// Thrown to unwind a command that stops with work left.
package struct Stop: Error {
  var reason: String

  var message: String { "stopped with work left: \(reason)" }
}
