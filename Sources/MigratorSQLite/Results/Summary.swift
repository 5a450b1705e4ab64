import MigrationEngine
import StoreAPI

extension Migrator {
  /// A run or a rollback that is done.
  public struct Summary: Sendable, CustomStringConvertible {
    let detail: MigrationEngine.Summary
    /// What deserves a look all the same, such as old plaintext that remains in the database's files.
    public let warnings: [Finding]

    init(_ summary: MigrationEngine.Summary, warnings: [StoreAPI.Finding]) throws(MigratorError) {
      if let error = MigratorError(summary, warnings: warnings) { throw error }
      detail = summary
      self.warnings = warnings.map(Finding.init)
    }

    /// The values encrypted, decrypted, moved to a new key or emptied.
    public var valuesChanged: Int {
      detail.counts.total(of: [.encrypted, .decrypted, .rotated, .emptied].map(Outcome.action))
    }
    /// One line for a log.
    public var description: String { detail.message }
  }
}
