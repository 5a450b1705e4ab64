/// An operator's choices for one command. Each command reads those that concern it.
package struct Options: Sendable {
  /// Which side of a twin wins when they differ.
  package enum Side: String, CaseIterable, Sendable {
    case plaintext, ciphertext
  }

  /// Which migrations a rollback undoes.
  package enum Scope: Equatable, Sendable {
    case latest
    case migration(Int)
    case all
  }

  /// Overrides the policy's.
  package var batchSize: Int?
  /// Batches to commit before stopping.
  package var maxBatches: Int?
  /// Seconds.
  package var maxDuration: Double?
  /// Rows a second.
  package var maxRate: Double?
  /// Seconds that a replica may be behind.
  package var maxLag: Double?
  /// Seconds to keep trying for one lock or a lost connection.
  package var maxWait = 60.0
  /// Seconds for which a scrub may keep the application out of a Postgres table.
  package var maxLock = 2.0
  package var jobs = 1

  package var snapshotDirectory: String?
  package var takesSnapshot = true
  /// Nil leaves it to the engine: SQLite scrubs, and Postgres, where it locks the table, does not.
  package var scrubs: Bool?
  package var assumesPlaintext = false
  package var prefer: Side?

  /// Narrows a command to one owner's rows.
  package var owner: String?

  package var scope = Scope.latest
  /// Narrows a rollback to these tables.
  package var tables: [String] = []
  package var acceptsMisplaced = false
  package var restoresDamaged = false
  /// Stops tracking what a rollback cannot restore: objects that are gone, and columns that must stay as they are.
  package var forgets = false
  /// Narrows a rollback to the fields that are gone, and so decrypts nothing.
  package var forgetsMissing = false
  package var purges = false
  /// Retires or removes a key even though columns that no policy lists hold ciphertext under it.
  package var ignoresUnlisted = false
  /// Has a rotation wrap owners' keys again, and not replace them.
  package var keepsOwnerKeys = false
  /// Has `verify` read every column of the database for copies of the fields' values.
  package var seeksCopies = false
  package var dropsColumns = false
  /// The operator's `--yes`.
  package var isConfirmed = false

  /// For `verify`, which commits nothing: `maxBatches` then limits the batches that it reads.
  package var countsPagesAsBatches = false
  var isDryRun = false

  package init() {}

  /// To prefer a twin is to empty the plaintext that differs from it.
  var sealingPurpose: TableLayout.Purpose { prefer == .ciphertext ? .emptying : .sealing }

  /// The options that change what a transform decides.
  var variant: String { "\(assumesPlaintext) \(acceptsMisplaced) \(prefer?.rawValue ?? "")" }
}
