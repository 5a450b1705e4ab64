import MigrationEngine
import StoreAPI

extension Migrator {
  /// A verification that found no fault.
  public struct Verification: Sendable, CustomStringConvertible {
    private let detail: MigrationEngine.Verification

    init(_ result: MigrationEngine.Verification) throws(MigratorError) {
      if let error = MigratorError(result.summary, warnings: result.warnings) { throw error }
      detail = result
    }

    /// The values that were read back and found authentic.
    public var valuesAuthenticated: Int { detail.counts[.sealed] }
    /// What deserves a look all the same, such as a snapshot that is missing.
    public var warnings: [Finding] { detail.warnings.map(Finding.init) }
    /// One line for a log.
    public var description: String { detail.message }
  }
}
