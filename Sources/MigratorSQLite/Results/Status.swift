import FieldCrypto
import MigrationEngine
import StoreAPI

extension Migrator {
  /// What a database has recorded.
  public struct Status: Sendable {
    /// The fields that one run began to protect.
    public struct Migration: Sendable, Identifiable {
      /// How far a migration has come.
      public struct State: Hashable, Sendable, CustomStringConvertible {
        /// As `migrator status --json` spells it.
        public let description: String

        fileprivate init(_ status: MigrationEngine.Migration.Status) { description = status.rawValue }

        /// The schema is ready, and no run has begun on its rows.
        public static let prepared = State(.prepared)
        /// Its first pass over the rows has not ended.
        public static let encrypting = State(.encrypting)
        /// Every row was visited, but no validation has passed yet.
        public static let validating = State(.validating)
        /// Every value was read back and authenticated.
        public static let done = State(.done)
        /// A rollback has begun and not ended.
        public static let rollingBack = State(.rollingBack)
        /// It is undone.
        public static let rolledBack = State(.rolledBack)
      }

      /// Counts from 1.
      public let id: Int
      /// How far it has come.
      public let state: State
      /// Each as `table.column`.
      public let fields: [String]
    }

    /// One thing that was done, or tried. It holds no value.
    public struct Event: Sendable {
      /// In UTC, as ISO 8601.
      public let time: String
      /// As the command line calls it.
      public let command: String
      /// `done`, `stopped`, `failed` or `refused`; `started` if it never ended.
      public let status: String
      /// What else it recorded, for a person.
      public let notes: [String]
    }

    /// Oldest first.
    public var history: [Event] {
      detail.history.map { Event(time: $0.time, command: $0.command, status: $0.status, notes: $0.notes) }
    }

    let detail: MigrationEngine.Status

    init(_ detail: MigrationEngine.Status) {
      self.detail = detail
    }

    /// Whether any process is running or rolling back at this moment.
    public var isRunning: Bool { detail.isRunning }
    /// Oldest first.
    public var migrations: [Migration] {
      detail.migrations.map { Migration(id: $0.id, state: Migration.State($0.status), fields: $0.fields) }
    }
    /// The id of the key that the blind indexes are under. A `LookupIndex.Key` with another id finds nothing.
    public var lookupKeyID: KeyID? { detail.lookupKeyID }

    /// Where plaintext is known to remain.
    public var warnings: [Finding] { detail.warnings.map(Finding.init) }
  }
}
