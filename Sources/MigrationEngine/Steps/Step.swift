import FieldCrypto
import StoreAPI

/// One part of the work on one table. A plan describes steps, a run applies them, and a rollback undoes them.
protocol Step {
  var tableID: Int { get }
  /// The phase of a run that it belongs to.
  var phase: Phase { get }

  /// By the records and the catalog alone.
  func isDone(in tables: Tables) -> Bool
  func describe(_ direction: Plan.Direction, in entry: inout Plan.Table, on tables: Tables) throws
  func apply(in context: StepContext) throws -> StepResult
  func undo(in context: StepContext) throws -> StepResult
}

/// What a step works with.
struct StepContext {
  let ledger: Ledger
  let tables: Tables
  let reporter: Reporter
  let consent: Consent
  /// Values that only resemble damaged envelopes, and that undoing leaves as they are.
  var lookalikes: Set<Value> = []
  /// Whether undoing leaves each value's blind index, so that uniqueness holds while the table has both forms.
  var keepsIndexes = false
}

struct StepResult {
  /// Nil if it has walked no rows.
  var tally: Tally?
  /// What could not be put back as it was.
  var unrestored: [Finding] = []
}

extension [any Step] {
  func of(_ phase: Phase) -> [any Step] { filter { $0.phase == phase } }

  /// One table's entry in a plan.
  func describe(_ direction: Plan.Direction, table: ProtectedTable, on tables: Tables) throws -> Plan.Table {
    var entry = Plan.Table(
      table: table.name.description, key: table.key, versionColumn: table.versionColumn, fields: [])
    for step in self where step.tableID == table.id { try step.describe(direction, in: &entry, on: tables) }
    return entry
  }
}
