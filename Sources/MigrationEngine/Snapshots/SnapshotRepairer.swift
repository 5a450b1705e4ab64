import FieldCrypto
import StoreAPI

/// Gives damaged values their snapshot's value, and touches nothing else.
///
/// A key may have passed to another row since the snapshot. So a value is restored only if what is left of it is of the
/// snapshot's value, or its row is shown to be the snapshot's. The others are reported as damaged, with the reason.
final class SnapshotRepairer: RowTransform {
  private let layout: TableLayout
  private let keyring: any Keyring
  private let window: SnapshotWindow
  private let likeness: RowLikeness
  private let highestSurvivor: Int128?

  init(_ layout: TableLayout, keyring: any Keyring, window: SnapshotWindow, survivors: Survivors) throws {
    self.layout = layout
    self.keyring = keyring
    self.window = window
    likeness = try RowLikeness(layout, keyring: keyring, window: window)
    highestSurvivor = survivors.highest(in: layout.table.id)
  }

  func apply(to batch: RowBatch, tally: inout Tally) throws {
    for row in 0..<batch.count {
      for (position, field) in likeness.fields.enumerated() where try field.examine(row, in: batch) == .damaged {
        let key = batch.key(ofRow: row)
        // With NULL in the snapshot, the damaged value was written later, and the snapshot knows nothing of it.
        guard let original = window.rows[key]?.values[position], original != field.storedValue(row, in: batch) else {
          continue
        }
        // The plaintext beside a twin is the row's own, so nothing is taken from the snapshot.
        let keepsSource = field.hasPlaintextBeside(row, in: batch)
        if !keepsSource,
          let doubt = try doubt(that: field.original(original) ?? original, belongsIn: field, row, of: batch)
        {
          let problem = RowProblem(
            kind: .status(.damaged), table: layout.table.name.description, column: field.slot.field.column,
            row: key.description, detail: doubt)
          tally.report(.status(.damaged), field: position, problem)
          continue
        }
        if keepsSource || field.earlier == nil {
          try field.restore(keepsSource ? nil : original, row, in: batch)
        } else if try !field.revert(to: field.original(original), row, in: batch) {
          continue
        }
        field.report(.action(.restored), row, in: batch, to: &tally)
      }
    }
  }

  /// Why the snapshot's value may be somebody else's. Nil if it is shown not to be.
  private func doubt(that original: Value, belongsIn field: FieldCodec, _ row: Int, of batch: RowBatch) throws
    -> String?
  {
    if let isSame = try remnant(in: field, row, of: batch, held: original) {
      return isSame ? nil : "what is left of it is of another value than the snapshot's"
    }
    guard let verdict = try likeness.verdict(on: row, in: batch) else { return "the snapshot has no such row" }
    if verdict.hasAnotherOwner { return "the row has another owner than the snapshot's" }
    if verdict.isSameRow || batch.key(ofRow: row).isUUID { return nil }
    if verdict.hasChanged { return "the row's other columns are not the snapshot's, so its key may have been reused" }
    if wasVisited(row, in: batch) && isNeverGivenAgain(batch.key(ofRow: row)) { return nil }
    return "its key may have been reused, and nothing else shows that the row is the snapshot's"
  }

  private func remnant(in field: FieldCodec, _ row: Int, of batch: RowBatch, held original: Value) throws -> Bool? {
    guard field.slot.field.library == nil, field.slot.field.paths == nil,
      let remnant = field.storedValue(row, in: batch).flatMap(EnvelopeRemnant.init)
    else { return nil }
    return try remnant.held(original, of: layout.owner.flatMap { batch[row, $0] }?.ownerID, under: keyring)
  }

  /// A run marks each row that it encrypts, so one with no mark came later.
  private func wasVisited(_ row: Int, in batch: RowBatch) -> Bool {
    layout.version.map { batch.version(ofRow: row, at: $0) == 1 } ?? true
  }

  /// A counter starts again only when its table is emptied, which any survivor rules out.
  private func isNeverGivenAgain(_ key: RowKey) -> Bool {
    guard let number = key.integer, let highestSurvivor else { return false }
    let column = layout.selection.key.names.first.flatMap { layout.selection.table[column: $0] }
    return number < highestSurvivor || column?.hasCounter == true
  }
}
