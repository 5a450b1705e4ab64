import FieldCrypto
import StoreAPI

/// The fields that one run began to protect. The fields themselves are recorded with their tables.
package struct Migration: Recorded, Equatable, Sendable {
  package enum Status: String, Codable, Sendable {
    /// Its columns are there, and no run has begun on its rows. The policy may still change.
    case prepared
    /// Its first pass over the rows has not ended.
    case encrypting
    /// Every row was visited, but no validation has passed yet.
    case validating
    case done
    case rollingBack = "rolling_back"
    case rolledBack = "rolled_back"
  }

  package static let table = StateTable.migrations
  package var recordName: String { String(id) }

  package var id: Int
  package var status = Status.encrypting
  /// `table.column`, for people; it stays after a rollback.
  package var fields: [String]
  package var startedAt: String
  package var finishedAt: String?
  package var snapshot: SnapshotRecord

  package init(
    id: Int, status: Status = Status.encrypting, fields: [String], startedAt: String, finishedAt: String? = nil,
    snapshot: SnapshotRecord
  ) {
    self.id = id
    self.status = status
    self.fields = fields
    self.startedAt = startedAt
    self.finishedAt = finishedAt
    self.snapshot = snapshot
  }
}

package struct SnapshotRecord: Equatable, Codable, Sendable {
  package enum Status: String, Codable, Sendable {
    /// Named, so that a crash leaves no orphan, but not yet read back.
    case pending
    case ready
    case skipped
    case deleted
  }

  package var status = Status.pending
  /// Random. The file's header repeats it, which tells this snapshot from any other.
  package var id: String
  /// The database that it was taken of, which a copy of that database is not.
  package var database: String
  package var directory: String
  package var file: String
  /// Nil until it is taken.
  package var keyID: KeyID?
  package var bytes = 0
  package var rows = 0
  /// It counts as deleted only because it could not be found, and so may be somewhere else.
  package var wasNotFound: Bool?
  /// The paths at which interrupted attempts may have left files that could not be deleted.
  package var leftovers: [String]?
  /// Of the file's format. Nil is 1.
  var version: Int?
}
