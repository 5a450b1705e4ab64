import Dispatch
import Synchronization

/// The process's connections to servers. A server goes on with a query after its client has gone, and keeps its locks,
/// so a process that leaves at once cancels them first.
package enum RunningQueries {
  private static let cancellations = Mutex<[ObjectIdentifier: @Sendable () -> Void]>([:])
  private static let isLeaving = Atomic(false)

  /// `cancel` is called from another thread.
  package static func add(_ connection: AnyObject, cancel: @escaping @Sendable () -> Void) {
    let id = ObjectIdentifier(connection)
    cancellations.withLock { $0[id] = cancel }
  }

  package static func remove(_ connection: AnyObject) {
    let id = ObjectIdentifier(connection)
    cancellations.withLock { $0[id] = nil }
  }

  /// Never returns once the process is leaving, so that a cancelled query is neither reported nor followed by another.
  package static func haltIfLeaving() {
    if isLeaving.load(ordering: .relaxed) { DispatchSemaphore(value: 0).wait() }
  }

  /// The caller must end the process. It does not wait long for a server that does not answer.
  package static func cancelAll() {
    isLeaving.store(true, ordering: .relaxed)
    let group = DispatchGroup()
    for cancel in cancellations.withLock({ Array($0.values) }) {
      DispatchQueue(label: "cancel").async(group: group) {
        cancel()
        // A server ignores a request that arrives just before the query, or between two of its statements.
        _ = DispatchSemaphore(value: 0).wait(timeout: .now() + 0.05)
        cancel()
      }
    }
    _ = group.wait(timeout: .now() + 2)
  }
}
