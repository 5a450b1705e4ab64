import FieldCrypto
import StoreAPI
import Synchronization

/// How far a walk has come in one range of a table's keys. A table has several ranges once it is split among jobs.
package struct Checkpoint: Recorded, Equatable, Sendable {
  package static let table = StateTable.checkpoints
  package var recordName: String { "\(phase)/\(tableID)/\(part)" }

  package var phase: String
  package var tableID: Int
  package var part = 0
  /// What the walk reads and decides by. A checkpoint with another signature says nothing about this walk.
  package var signature: String
  /// What is left. Its end is fixed when the walk starts, so that steady inserts cannot keep it going.
  package var range: KeyRange
  package var isDone = false
  /// Of the whole table, when the walk started.
  package var rowsTotal: Int
  package var tally: Tally
  /// Set for a walk that only reads: what it has found is a claim, which no later pass checks.
  private(set) var mac: String?

  private static let label = "migrator checkpoint"

  func vouched(by key: EncryptionKey?) throws -> Checkpoint {
    var vouched = self
    vouched.mac = try key?.derived(Self.label).code(of: message())
    return vouched
  }

  func isVouched(by key: EncryptionKey?) throws -> Bool {
    try key?.derived(Self.label).isCode(mac ?? "", of: message()) ?? true
  }

  private func message() throws -> [UInt8] {
    var bare = self
    bare.mac = nil
    return Array(try bare.record().json.utf8)
  }
}

/// Progress that no batch has committed, because its rows needed no change. It is saved every few seconds and on a
/// stop, so that a quick pass writes nothing and a long one can be resumed.
final class UnsavedProgress: Sendable {
  private static let interval = Duration.seconds(2)
  private let content = Mutex((checkpoints: [String: Checkpoint](), savedAt: ContinuousClock.now))

  func note(_ checkpoint: Checkpoint) { content.withLock { $0.checkpoints[checkpoint.recordName] = checkpoint } }

  func forget(_ name: String) { content.withLock { $0.checkpoints[name] = nil } }

  func forgetAll() { content.withLock { $0 = ([:], .now) } }

  var isDue: Bool { content.withLock { $0.savedAt.duration(to: .now) > Self.interval } }

  func save(to store: any StateStore) throws {
    let checkpoints = content.withLock { content in
      defer { content = ([:], .now) }
      return content.checkpoints.values
    }
    if checkpoints.isEmpty { return }
    try store.transaction { for checkpoint in checkpoints { try store.put(checkpoint) } }
  }
}
