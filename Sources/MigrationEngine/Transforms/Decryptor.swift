import FieldCrypto

/// Opens sealed values in place, so that whatever the application wrote since the run is kept.
final class Decryptor: RowTransform {
  private let fields: [FieldCodec]
  /// Nil while another migration still has a field in the table.
  private let version: Int?
  private let options: Options
  private let lookalikes: Set<Value>
  /// The twin columns that will be dropped, with anything left in them.
  private let ownTwins: Set<String>

  /// `lookalikes` only resemble damaged envelopes: they were there before the migration.
  init(_ layout: TableLayout, keyring: any Keyring, options: Options, lookalikes: Set<Value> = []) throws {
    fields = try FieldCodec.all(in: layout, keyring: keyring)
    version = layout.table.fields.allSatisfy(\.isRollingBack) ? layout.version : nil
    self.options = options
    self.lookalikes = lookalikes
    ownTwins = Set(layout.table.edits.filter { $0.kind == .textColumn }.map(\.name))
  }

  func apply(to batch: RowBatch, tally: inout Tally) throws {
    for row in 0..<batch.count {
      var isPlain = true
      for field in fields where try !decrypt(field, row, in: batch, tally: &tally) { isPlain = false }
      if isPlain, let version, batch.version(ofRow: row, at: version) == 1 {
        batch.setVersion(ofRow: row, at: version, to: 0)
      }
    }
  }

  /// Returns false if ciphertext is left in the cell.
  private func decrypt(_ field: FieldCodec, _ row: Int, in batch: RowBatch, tally: inout Tally) throws -> Bool {
    let outcome = try field.examine(row, in: batch)
    switch outcome {
    case _ where field.isPartlySealed && (outcome != .damaged || options.assumesPlaintext):
      field.restore(field.opened, row, in: batch)
    case .null, .plaintext, .excluded, .malformed, .inexact, .skipped, .ownerless, .alreadyEncrypted:
      field.clearIndex(row, in: batch)
      return true
    case .sealed where field.hasSource(row, in: batch):
      field.restore(nil, row, in: batch)
    case .sealed:
      field.restore(field.opened, row, in: batch)
    case .twinDiffers where options.prefer == .ciphertext:
      field.restore(field.opened, row, in: batch)
    case .twinDiffers where options.prefer == .plaintext:
      field.restore(nil, row, in: batch)
    case .misplaced where options.acceptsMisplaced:
      let keepsSource = field.hasSource(row, in: batch) && options.prefer != .ciphertext
      field.restore(keepsSource ? nil : field.opened, row, in: batch)
    case .damaged where !field.isTwin && isLookalike(field.storedValue(row, in: batch)):
      field.clearIndex(row, in: batch)
      return true
    case .locked where options.forgets, .forgotten where options.forgets:
      field.count(.kept, in: &tally)
      return false
    case .damaged, .foreign, .kept, .misplaced:
      return leave(outcome, of: field, row, in: batch, tally: &tally)
    default:
      field.report(outcome, row, in: batch, to: &tally)
      return false
    }
    field.count(.decrypted, in: &tally)
    return true
  }

  private func leave(_ outcome: Outcome, of field: FieldCodec, _ row: Int, in batch: RowBatch, tally: inout Tally)
    -> Bool
  {
    let isForeign = outcome == .foreign || outcome == .kept
    // In a table with owners it may be ours, with its key's row gone astray.
    let isSuspect = outcome == .foreign && field.hasOwner && !options.forgets
    if isForeign && !isSuspect && !(field.isTwin && ownTwins.contains(field.slot.field.storedColumn)) {
      field.count(.kept, in: &tally)
      return false
    }
    if field.hasSource(row, in: batch) && options.prefer == .plaintext {
      field.restore(nil, row, in: batch)
      return true
    }
    field.report(isForeign ? .foreign : outcome, row, in: batch, to: &tally)
    return false
  }

  private func isLookalike(_ value: Value?) -> Bool {
    options.assumesPlaintext || value.map(lookalikes.contains) ?? false
  }
}
