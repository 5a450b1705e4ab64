import FieldCrypto
import MigrationEngine
import StoreAPI
import Wording

/// Finds what stands between one owner's values and one key. It reports under the outcomes in `obstacles`.
final class OwnerAudit: RowTransform {
  static let obstacles: [(Outcome, Finding.Code, predicate: String, remedy: Advice)] = [
    (
      .remark(.twinRefilled), .plaintextRemains, "still has the owner's plaintext beside its twin",
      "`\(command: .finalize, .yes)` empties it"
    ),
    (
      .status(.plaintext), .plaintextRemains, "has plaintext of the owner's",
      "encrypt it with `\(command: .run)`; or delete it, then `\(command: .run, .scrub)`"
    ),
    (
      .status(.unconverted), .plaintextRemains,
      "has values of the owner's in another format, which their key does not protect",
      "convert them with `\(command: .run)`, or delete them"
    ),
    (
      .status(.excluded), .plaintextRemains, "has plaintext of the owner's that the policy leaves out",
      "delete it or widen the policy, then `\(command: .run, .scrub)`; or add \(option: .keepExcluded) to leave it readable"
    ),
    (
      .status(.ownerless), .ownerChanged, "has values under this key in rows with no owner",
      "give the rows an owner, then `\(command: .run)`; or add \(option: .includeOwnerless), and they share the key's fate"
    ),
    (
      .remark(.staleKey), .ownerChanged, "has values of the owner's under another's key",
      "`\(command: .run)` moves them"
    ),
    (
      .status(.misplaced), .ownerChanged, "has values under this key in rows that are now another's",
      "`\(command: .run)` moves them, if it can open both keys; if not, give the rows back or delete them"
    ),
  ]

  private let fields: [FieldCodec]
  private let ownerCell: Int?
  private let owner: OwnerID
  private let keyIDs: [KeyID]

  init(_ layout: TableLayout, keyring: any Keyring, owner: OwnerID, keyIDs: [KeyID]) throws {
    fields = try FieldCodec.all(in: layout, keyring: keyring)
    ownerCell = layout.owner
    self.owner = owner
    self.keyIDs = keyIDs
  }

  func apply(to batch: RowBatch, tally: inout Tally) throws {
    for row in 0..<batch.count {
      let rowOwner = ownerCell.flatMap { batch[row, $0] }?.ownerID
      for field in fields {
        guard let obstacle = try obstacle(in: field, row, of: batch, owner: rowOwner) else { continue }
        field.report(obstacle, row, in: batch, to: &tally)
      }
    }
  }

  private func obstacle(in field: FieldCodec, _ row: Int, of batch: RowBatch, owner rowOwner: OwnerID?) throws
    -> Outcome?
  {
    let isUnderKey = field.isUnder(keyIDs, row, in: batch)
    guard rowOwner == owner else {
      guard isUnderKey else { return nil }
      if rowOwner != nil { return .status(.misplaced) }
      // A row that has lost its owner, as to ON DELETE SET NULL, still has that owner's values.
      return field.hasPlaintextBeside(row, in: batch) ? .remark(.twinRefilled) : .status(.ownerless)
    }
    switch try field.examine(row, in: batch) {
    case .null: return nil
    case .excluded: return field.applies(to: row, in: batch) ? nil : .status(.excluded)
    case _ where field.hasPlaintextBeside(row, in: batch): return .remark(.twinRefilled)
    case .plaintext, .skipped, .malformed, .inexact: return .status(.plaintext)
    case .unconverted, .alreadyEncrypted: return .status(.unconverted)
    case .sealed where !isUnderKey, .misplaced where !isUnderKey: return .remark(.staleKey)
    default: return try field.hasStaleKey(row, in: batch) ? .remark(.staleKey) : nil
    }
  }
}
