import FieldCrypto

/// Authenticates every value and changes nothing.
final class Validator: RowTransform {
  private let fields: [FieldCodec]
  private let version: Int?

  private let leavingKeys: [KeyID]

  /// `leavingKeys` are looked for inside the plaintext, where no search of the database can see them.
  init(_ layout: TableLayout, keyring: any Keyring, leavingKeys: [KeyID] = []) throws {
    self.leavingKeys = leavingKeys
    fields = try FieldCodec.all(in: layout, keyring: keyring)
    version = layout.version
  }

  func apply(to batch: RowBatch, tally: inout Tally) throws {
    for row in 0..<batch.count {
      var (isVisited, isSkipped) = (false, false)
      for field in fields {
        let outcome = try field.examine(row, in: batch)
        switch outcome {
        case .sealed, .null, .excluded, .kept: field.count(outcome, in: &tally)
        default: field.report(outcome, row, in: batch, to: &tally)
        }
        if field.isTwin && isRefilled(field, beside: outcome, row, in: batch) {
          field.report(.twinRefilled, row, in: batch, to: &tally)
        }
        if outcome == .sealed { judgeSealed(field, row, in: batch, tally: &tally) }
        if try field.hasStaleKey(row, in: batch) { field.count(.staleKey, in: &tally) }
        if try field.hasStaleIndex(for: outcome, row, in: batch) {
          field.report(.staleIndex, row, in: batch, to: &tally)
        }
        isSkipped = isSkipped || outcome.leavesRowUnvisited
        isVisited = isVisited || field.applies(to: row, in: batch)
      }
      if isVisited, !isSkipped, let version, batch.version(ofRow: row, at: version) != 1 {
        tally.count(.unmarked, field: 0)
      }
    }
  }

  private func judgeSealed(_ field: FieldCodec, _ row: Int, in batch: RowBatch, tally: inout Tally) {
    if field.lacksPadding(row, in: batch) { field.report(.unpadded, row, in: batch, to: &tally) }
    if !leavingKeys.isEmpty, EnvelopeTraces.keyIDs(in: field.opened.bytes).contains(where: leavingKeys.contains) {
      field.report(.nestedCiphertext, row, in: batch, to: &tally)
    }
  }

  private func isRefilled(_ field: FieldCodec, beside twin: Outcome, _ row: Int, in batch: RowBatch) -> Bool {
    guard twin == .sealed || twin == .locked || twin == .forgotten || twin == .kept else { return false }
    return field.hasSource(row, in: batch) && field.slot.field.plaintext == .emptied
  }
}
