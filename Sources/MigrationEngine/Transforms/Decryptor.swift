import FieldCrypto
import StoreAPI

/// Opens sealed values in place, so that whatever the application wrote since the run is kept.
final class Decryptor: RowTransform {
  private let fields: [FieldCodec]
  /// Nil while another migration still has a field in the table.
  private let version: Int?
  private let consent: Consent
  private let lookalikes: Set<Value>

  /// `lookalikes` only resemble damaged envelopes: they were there before the migration.
  init(_ layout: TableLayout, keyring: any Keyring, lookalikes: Set<Value> = []) throws {
    fields = try FieldCodec.all(in: layout, keyring: keyring)
    version = layout.table.fields.allSatisfy { $0.isRollingBack && !$0.revertsToOurs } ? layout.version : nil
    consent = layout.consent
    self.lookalikes = lookalikes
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
    let status = try field.examine(row, in: batch)
    let hasPlaintext = field.hasPlaintextBeside(row, in: batch)
    if let earlier = field.earlier, isOpened(status) {
      return try revert(field, to: earlier, status, row, in: batch, tally: &tally)
    }
    switch status {
    case _ where field.isPartlySealed && (status != .damaged || consent.assumesPlaintext):
      try field.restore(field.opened, row, in: batch)
    case .null, .plaintext, .excluded, .malformed, .inexact, .skipped, .ownerless, .alreadyEncrypted, .unconverted:
      if status != .unconverted { try field.clearSealedNull(row, in: batch) }
      if field.earlier?.isOurs != true { field.clearIndex(row, in: batch) }
      return true
    case .sealed:
      try field.restore(hasPlaintext ? nil : field.opened, row, in: batch)
    case .twinDiffers where consent.prefer != nil:
      try field.restore(consent.prefer == .ciphertext ? field.opened : nil, row, in: batch)
    case .misplaced where consent.acceptsMisplaced:
      try field.restore(hasPlaintext && consent.prefer != .ciphertext ? nil : field.opened, row, in: batch)
    case .damaged where field.placement.mayHoldLookalikes && isLookalike(field.storedValue(row, in: batch)):
      field.clearIndex(row, in: batch)
      return true
    case .locked where consent.forgets, .forgotten where consent.forgets:
      field.count(.status(.kept), in: &tally)
      return false
    case .damaged, .foreign, .kept, .misplaced:
      return try leave(status, of: field, row, in: batch, tally: &tally)
    case .retiredKey, .locked, .forgotten, .twinDiffers:
      field.report(.status(status), row, in: batch, to: &tally)
      return false
    }
    field.count(.action(.decrypted), in: &tally)
    return true
  }

  private func isOpened(_ status: ValueStatus) -> Bool {
    status == .sealed || (status == .twinDiffers && consent.prefer != nil)
      || (status == .misplaced && consent.acceptsMisplaced)
  }

  private func revert(
    _ field: FieldCodec, to earlier: EarlierFormat, _ status: ValueStatus, _ row: Int, in batch: RowBatch,
    tally: inout Tally
  ) throws -> Bool {
    let keepsOwn =
      earlier.isBeside && (status == .sealed ? field.hasPlaintextBeside(row, in: batch) : consent.prefer == .plaintext)
    guard try field.revert(to: keepsOwn ? nil : field.opened, row, in: batch) else {
      field.report(.action(.rejected), row, in: batch, to: &tally)
      return false
    }
    field.count(.action(.reverted), in: &tally)
    return true
  }

  private func leave(_ status: ValueStatus, of field: FieldCodec, _ row: Int, in batch: RowBatch, tally: inout Tally)
    throws -> Bool
  {
    let isForeign = status == .foreign || status == .kept
    // In a table with owners it may be ours, with its key's row gone astray.
    let isSuspect = status == .foreign && field.hasOwner && !consent.forgets
    if isForeign && !isSuspect && !field.placement.isDroppedByRollback {
      field.count(.status(.kept), in: &tally)
      return false
    }
    if field.hasPlaintextBeside(row, in: batch) && consent.prefer == .plaintext {
      try field.restore(nil, row, in: batch)
      return true
    }
    field.report(.status(isForeign ? .foreign : status), row, in: batch, to: &tally)
    return false
  }

  private func isLookalike(_ value: Value?) -> Bool {
    consent.assumesPlaintext || value.map(lookalikes.contains) ?? false
  }
}
