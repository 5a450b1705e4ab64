import Discovery
import FieldCrypto
import MigrationEngine
import MigrationPolicy
import StoreAPI
import Wording

/// What `report` shows. It holds names and counts, never a value or a row key.
///
/// Its property names are those of the JSON, so never rename one.
package struct Evidence: Encodable, Sendable {
  struct Table: Encodable, Sendable {
    var table: String
    var keyPer: String?
    var hasGuard: Bool
    /// The phase that is under way or comes next.
    var phase: Phase?
    /// When the fields' counts were taken. Nil if no field has any.
    var validatedAt: String?
    var rows: Int?
    var fields: [Field]
    var scrub: Scrub
    /// The guard and the indexes that it has lost.
    var lostEnforcement: [String] = []
  }

  struct Field: Encodable, Sendable {
    var column: String
    var format: String
    /// Nil for another library's format, which has no binding of ours.
    var bind: FieldPolicy.Binding?
    /// The id of the library's own key, if the field is not under the database's.
    var libraryKeyID: KeyID?
    var blindIndex: String?
    var when: String?
    var paths: [String]?
    var twin: String?
    var twinPlaintext: ProtectedField.Plaintext?
    var isInPolicy: Bool
    var coverage: Coverage?
    var counts: OutcomeCounts?
  }

  struct Scrub: Encodable, Sendable {
    enum Status: String, Encodable, Sendable {
      case done, owed
      /// It has run, and left something behind.
      case partial
      /// No plaintext was replaced, as after an import.
      case notNeeded = "not_needed"
    }

    var status: Status
    var time: String?
    var shortfalls: [String]
  }

  struct Key: Encodable, Sendable {
    var id: KeyID
    var status: Status.Key.Status
    var since: String
    var retiredAt: String?
    /// Whole days from `since` until it was retired, or until now.
    var ageDays: Int?
    /// The migrations whose snapshots are under it.
    var snapshots: [Int]
  }

  struct Slot: Encodable, Sendable {
    var kind: KeySlot.Kind
    var kdf: PassphraseKDF.Name?
    var isDamaged: Bool
  }

  struct Owners: Encodable, Sendable {
    var held: Int
    var locked: Int
    var forgotten: Int
    /// Whether a wrap that was replaced or destroyed may still be in the database's files.
    var owesScrub: Bool
  }

  /// How the verification that was made for this report has ended.
  package struct Check: Encodable, Sendable {
    package var status: Summary.Status
    package var message: String
    package var hint: Advice?
    var warnings: [Finding]
  }

  var engine: String
  var database: String
  var generatedAt: String
  var version: String
  var isRunning: Bool
  var verdict = Verdict()
  package var verification: Check?
  var tables: [Table]
  var plaintext: Exposure
  /// Oldest first.
  var keys: [Key]
  var lastRotationAt: String?
  var slots: [Slot]
  var owners: Owners?
  var migrations: [Status.Migration]
  var outOfReach: [Unreachable]
  /// Oldest first.
  var history: [HistoryEntry]
}
