import FieldCrypto
import StoreAPI

/// Authenticates every value and changes nothing.
final class Validator: RowTransform {
  private let fields: [FieldCodec]
  private let version: Int?
  private let leavingKeys: [KeyID]
  private let areEmptied: [Bool]

  /// `leavingKeys` are looked for inside the plaintext, where no search of the database can see them.
  init(_ layout: TableLayout, keyring: any Keyring, leavingKeys: [KeyID] = []) throws {
    fields = try FieldCodec.all(in: layout, keyring: keyring)
    version = layout.version
    self.leavingKeys = leavingKeys
    areEmptied = layout.slots.map { $0.field.plaintext == .emptied }
  }

  func apply(to batch: RowBatch, tally: inout Tally) throws {
    for row in 0..<batch.count {
      var visit = RowVisit()
      for (field, isEmptied) in zip(fields, areEmptied) {
        let status = try field.examine(row, in: batch)
        visit.note(status, applies: field.applies(to: row, in: batch))
        switch status {
        case .sealed, .null, .excluded, .kept: field.count(.status(status), in: &tally)
        default: field.report(.status(status), row, in: batch, to: &tally)
        }
        if isEmptied, [.sealed, .locked, .forgotten, .kept].contains(status), field.hasPlaintextBeside(row, in: batch) {
          field.report(.remark(.twinRefilled), row, in: batch, to: &tally)
        }
        if status == .sealed { judgeSealed(field, row, in: batch, tally: &tally) }
        if try field.hasStaleKey(row, in: batch) { field.count(.remark(.staleKey), in: &tally) }
        if try field.hasStaleIndex(for: status, row, in: batch) {
          field.report(.remark(.staleIndex), row, in: batch, to: &tally)
        }
      }
      if visit.isComplete, let version, batch.version(ofRow: row, at: version) != 1 {
        tally.count(.remark(.unmarked), field: 0)
      }
    }
  }

  private func judgeSealed(_ field: FieldCodec, _ row: Int, in batch: RowBatch, tally: inout Tally) {
    if field.isOutdated { field.report(.remark(.outdated), row, in: batch, to: &tally) }
    if field.lacksPadding(row, in: batch) { field.report(.remark(.unpadded), row, in: batch, to: &tally) }
    if !leavingKeys.isEmpty, EnvelopeTraces.keyIDs(in: field.opened.bytes).contains(where: leavingKeys.contains) {
      field.report(.remark(.nestedCiphertext), row, in: batch, to: &tally)
    }
  }
}
