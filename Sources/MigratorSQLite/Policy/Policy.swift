import MigrationEngine
import MigrationPolicy
import Wording

extension Migrator {
  /// Which fields of which tables to protect. Whether those exist is checked against the database, by `plan` and `run`.
  public struct Policy: Equatable, Sendable {
    let checked: MigrationPolicy.Policy

    /// Builds a policy in code, under the rules that hold for YAML. `batchSize` is in rows, and 100 by default.
    public init(tables: [Table], batchSize: Int? = nil, keyPerTier: Bool = false) throws(MigratorError) {
      try self.init {
        let batchSize = batchSize ?? MigrationPolicy.Policy.defaultBatchSize
        let batchSizes = MigrationPolicy.Policy.batchSizes
        guard batchSizes.contains(batchSize) else { throw PolicyError("`batch_size`", outside: batchSizes, at: nil) }
        guard !tables.isEmpty else { throw PolicyError("the policy lists no `tables`", hint: "give it one") }
        let entries = try tables.map { try $0.checked() }
        try entries.map(\.name).refuseRepeats(in: "`tables`", hint: "list each table once")
        var policy = MigrationPolicy.Policy(batchSize: batchSize, tables: entries)
        if keyPerTier { try policy.giveEachTierAKey() }
        return policy
      }
    }

    package init(loading load: () throws -> MigrationPolicy.Policy) throws(MigratorError) {
      do {
        var policy = try load()
        policy.database = nil
        checked = policy
      } catch {
        throw MigratorError(MigrationError(error))
      }
    }
  }
}
