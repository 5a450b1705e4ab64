import FieldCrypto
import Primitives
import StoreAPI

/// One command that wrote to the database. It holds counts and names, never a value.
package struct HistoryEntry: Recorded, Sendable {
  package static let table = StateTable.history
  package var recordName: String { "\(time) \(id)" }

  package var id: String
  package var time: String
  package var command: String
  /// `started` until the command ends, so for ever if it was killed.
  package var status = "started"
  /// The operating system's user.
  package var user: String
  package var keyID: KeyID?
  package var counts = OutcomeCounts()
  package var failedAuthentications = 0
  package var notes: [String] = []

  init(command: String) throws {
    id = Hex.string(try RandomBytes.draw(4))
    time = Date().timestamp
    #if os(Linux) || os(macOS)
      user = ProcessInfo.processInfo.userName
    #else
      user = "application"
    #endif
    self.command = command
  }
}
