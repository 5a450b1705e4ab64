import FieldCrypto

/// Seals plaintext, keeps blind indexes in step, and marks the row as visited.
final class Encryptor: RowTransform {
  private let fields: [FieldCodec]
  private let version: Int?
  private let assumesPlaintext: Bool
  private let refreshesTwins: Bool
  private let emptiesTwins: Bool
  private let prefersCiphertext: Bool

  /// With `emptiesTwins`, plaintext that its twin agrees with goes in the same UPDATE that compared them.
  init(_ layout: TableLayout, keyring: any Keyring, options: Options, emptiesTwins: Bool = false) throws {
    fields = try FieldCodec.all(in: layout, keyring: keyring)
    version = layout.version
    assumesPlaintext = options.assumesPlaintext
    refreshesTwins = options.prefer == .plaintext
    prefersCiphertext = options.prefer == .ciphertext
    self.emptiesTwins = emptiesTwins
  }

  func apply(to batch: RowBatch, tally: inout Tally) throws {
    for row in 0..<batch.count {
      var (isVisited, isSkipped) = (false, false)
      for field in fields {
        var outcome = try field.examine(row, in: batch)
        let applies = field.applies(to: row, in: batch)
        isVisited = isVisited || applies
        isSkipped = isSkipped || outcome.leavesRowUnvisited
        if outcome == .twinDiffers && refreshesTwins && !field.hasSource(row, in: batch) {
          // The application has erased the value.
          field.restore(nil, row, in: batch)
          continue
        }
        if outcome == .plaintext || overwrites(outcome, of: field, applies: applies), try field.seal(row, in: batch) {
          outcome = .encrypted
          field.count(.encrypted, in: &tally)
        } else if try field.hasStaleIndex(for: outcome, row, in: batch) {
          field.writeIndex(row, in: batch)
        }
        if outcome == .sealed, try sealAgain(field, row, in: batch) { field.count(.rotated, in: &tally) }
        if emptiesTwins || (outcome == .twinDiffers && prefersCiphertext) {
          empty(field, after: outcome, row, in: batch, tally: &tally)
        }
      }
      if isVisited, !isSkipped, let version, batch.version(ofRow: row, at: version) != 1 {
        batch.setVersion(ofRow: row, at: version, to: 1)
      }
    }
  }

  /// A row that has changed hands must not be lost when its earlier owner is forgotten.
  private func sealAgain(_ field: FieldCodec, _ row: Int, in batch: RowBatch) throws -> Bool {
    try field.pad(row, in: batch) || (field.hasOwner && field.reseal(row, in: batch))
  }

  private func overwrites(_ outcome: Outcome, of field: FieldCodec, applies: Bool) -> Bool {
    switch outcome {
    case .twinDiffers: refreshesTwins
    case .damaged where field.isTwin: refreshesTwins
    case .alreadyEncrypted: assumesPlaintext
    case .damaged, .foreign: assumesPlaintext && applies && !field.isTwin
    default: false
    }
  }

  private func empty(_ field: FieldCodec, after outcome: Outcome, _ row: Int, in batch: RowBatch, tally: inout Tally) {
    guard let source = field.source, field.hasSource(row, in: batch) else { return }
    if outcome == .sealed || outcome == .encrypted || (outcome == .twinDiffers && prefersCiphertext) {
      batch.set(row, source, to: nil)
      field.count(.emptied, in: &tally)
    } else if outcome == .excluded {
      field.count(.excluded, in: &tally)
    } else {
      field.report(outcome == .kept ? .foreign : outcome, row, in: batch, to: &tally)
    }
  }
}
