import MigrationEngine
import StoreAPI

extension Migrator {
  /// What a run would do, and what stands in its way.
  public struct Plan: Sendable {
    private let detail: MigrationEngine.Plan

    init(_ detail: MigrationEngine.Plan) {
      self.detail = detail
    }

    /// The rows, in all tables, that hold a value still to be encrypted.
    public var rowsLeft: Int { detail.tables.map(\.rowsLeft).reduce(0, +) }
    /// An estimate of the free disk space that the run needs: growth, snapshot and scrub together.
    public var bytesNeeded: Int { detail.disk.growth + detail.disk.snapshot + detail.disk.scrub + detail.disk.log }
    /// What may surprise.
    public var warnings: [Finding] { detail.warnings.map(Finding.init) }
    /// While there is one, `run` throws and writes nothing.
    public var blockers: [Finding] { detail.blockers.map(Finding.init) }
  }
}
