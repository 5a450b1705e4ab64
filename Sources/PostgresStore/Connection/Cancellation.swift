import CPostgres

/// The means to cancel a connection's query. libpq only reads the handle, so any thread may use it.
final class Cancellation: @unchecked Sendable {
  private let handle: OpaquePointer?

  init(of connection: OpaquePointer) {
    handle = PQgetCancel(connection)
  }

  deinit { PQfreeCancel(handle) }

  func send() {
    var complaint = [CChar](repeating: 0, count: 256)
    PQcancel(handle, &complaint, Int32(complaint.count))
  }
}
