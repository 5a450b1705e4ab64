import CSQLite

/// Copies the WAL into the database on another core while batches go on. It only saves time: a commit is whole without
/// it, so a checkpoint that fails is left to the next one.
final class Checkpointer {
  private static let batchesPerCheckpoint = 8

  private let path: String
  private let errand = Errand("migrator.checkpoint")
  private var batches = 0
  // These belong to the errand while it is running.
  private lazy var connection = try? Self.connect(to: path)
  private var pagesInWAL: Int32 = 0

  init(for path: String) { self.path = path }

  /// The WAL starts over only after a checkpoint that no commit has overtaken, so past `limit` pages it is waited for.
  func didCommit(keepingWALUnder limit: Int32) {
    batches += 1
    guard batches >= Self.batchesPerCheckpoint, !errand.isRunning, connection != nil else {
      return
    }
    batches = 0
    guard pagesInWAL >= limit else { return errand.start(checkpoint) }
    checkpoint()
    pagesInWAL = 0
  }

  func finish() { errand.wait() }

  private func checkpoint() {
    sqlite3_wal_checkpoint_v2(connection?.handle, "main", SQLITE_CHECKPOINT_PASSIVE, &pagesInWAL, nil)
  }

  /// A connection finds the WAL when it first reads.
  private static func connect(to path: String) throws -> Connection {
    let connection = try Connection(path: path)
    _ = try connection.integer("PRAGMA schema_version")
    return connection
  }
}
