import MigrationPolicy
import StoreAPI
import Wording

/// Checks each `when` of a policy: it must be a condition, and its answer must outlast the run.
struct ConditionCheck {
  private let store: any CatalogStore
  /// The columns that this run rewrites or an earlier one has, in any table.
  private var rewritten: [TableName: Set<String>] = [:]

  init(of drafts: [TableDraft], state: State, store: any CatalogStore) {
    self.store = store
    for table in state.tables + drafts.map(\.record) where !table.fields.isEmpty {
      rewritten[table.name, default: []].formUnion(table.rewrittenColumns)
    }
  }

  /// A field that a run has begun is stopped too: to go on would pass over rows, and call them done.
  func blockers(in draft: TableDraft) throws -> [Finding] {
    try draft.writtenConditions.compactMap { condition in
      switch try store.inspect(condition: condition.value, on: draft.table, protecting: rewritten) {
      case .valid:
        return nil
      case .invalid(let reason):
        throw PolicyError(
          "`when` is not a condition on \(draft.record.name): \(reason)",
          hint: "write it as in a WHERE clause, with text in single quotes", at: condition.location)
      case .reads(let table, let column):
        let reader = table == draft.record.name ? "`when`" : "the `when` of \(draft.record.name)"
        return Finding(
          .conditionReadsField, table, column, "is rewritten by the run, so \(reader) cannot read it",
          remedy: "take `when` out of the policy, or write it on columns that stay as they are")
      }
    }
  }
}
