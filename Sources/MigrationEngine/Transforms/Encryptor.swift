import FieldCrypto
import StoreAPI

/// Seals plaintext, keeps blind indexes in step, and marks the row as visited.
final class Encryptor: RowTransform {
  private let fields: [FieldCodec]
  private let version: Int?
  private let consent: Consent
  private let emptiesTwins: Bool

  /// With `emptiesTwins`, plaintext that its twin agrees with goes in the same UPDATE that compared them.
  init(_ layout: TableLayout, keyring: any Keyring, emptiesTwins: Bool = false) throws {
    fields = try FieldCodec.all(in: layout, keyring: keyring)
    version = layout.version
    consent = layout.consent
    self.emptiesTwins = emptiesTwins
  }

  func apply(to batch: RowBatch, tally: inout Tally) throws {
    for row in 0..<batch.count {
      var visit = RowVisit()
      for field in fields {
        let status = try field.examine(row, in: batch)
        let applies = field.applies(to: row, in: batch)
        visit.note(status, applies: applies)
        try encrypt(field, status, row, in: batch, applies: applies, tally: &tally)
      }
      if visit.isComplete, let version, batch.version(ofRow: row, at: version) != 1 {
        batch.setVersion(ofRow: row, at: version, to: 1)
      }
    }
  }

  private func encrypt(
    _ field: FieldCodec, _ status: ValueStatus, _ row: Int, in batch: RowBatch, applies: Bool, tally: inout Tally
  ) throws {
    if status == .twinDiffers && consent.prefer == .plaintext && !field.hasPlaintextBeside(row, in: batch) {
      // The application has erased the value.
      return try field.restore(nil, row, in: batch)
    }
    if status == .unconverted || (status == .sealed && field.isOutdated), try field.sealOpened(row, in: batch) {
      field.count(.action(.encrypted), in: &tally)
      if emptiesTwins && status == .sealed { empty(field, .sealed, row, in: batch, tally: &tally) }
      return
    }
    if isToBeSealed(status, in: field, applies: applies), try field.seal(row, in: batch) {
      field.count(.action(.encrypted), in: &tally)
      if emptiesTwins { empty(field, .sealed, row, in: batch, tally: &tally) }
      return
    }
    if try field.hasStaleIndex(for: status, row, in: batch) { field.writeIndex(row, in: batch) }
    if status == .sealed, try sealAgain(field, row, in: batch) { field.count(.action(.rotated), in: &tally) }
    if emptiesTwins || losesToTwin(status) { empty(field, status, row, in: batch, tally: &tally) }
  }

  private func isToBeSealed(_ status: ValueStatus, in field: FieldCodec, applies: Bool) -> Bool {
    switch status {
    case .plaintext: true
    case .sealed, .null: false
    case .alreadyEncrypted: consent.assumesPlaintext
    default: field.placement.mayReplace(status, applies: applies, consent: consent)
    }
  }

  private func losesToTwin(_ status: ValueStatus) -> Bool { status == .twinDiffers && consent.prefer == .ciphertext }

  /// A row that has changed hands must not be lost when its earlier owner is forgotten.
  private func sealAgain(_ field: FieldCodec, _ row: Int, in batch: RowBatch) throws -> Bool {
    try field.uncoverEmpty(row, in: batch) || field.pad(row, in: batch)
      || (field.hasOwner && field.reseal(row, in: batch))
  }

  private func empty(_ field: FieldCodec, _ status: ValueStatus, _ row: Int, in batch: RowBatch, tally: inout Tally) {
    guard field.hasPlaintextBeside(row, in: batch) else { return }
    if status == .sealed || losesToTwin(status) {
      field.placement.emptyPlaintextBeside(row, in: batch)
      field.count(.action(.emptied), in: &tally)
    } else if status == .excluded {
      field.count(.status(status), in: &tally)
    } else {
      field.report(.status(status == .kept ? .foreign : status), row, in: batch, to: &tally)
    }
  }
}

/// Whether a row's version should be 1: some field applies to it, and none is out of reach.
struct RowVisit {
  private var isWanted = false
  private var isSkipped = false

  mutating func note(_ status: ValueStatus, applies: Bool) {
    isWanted = isWanted || applies
    isSkipped = isSkipped || status.leavesRowUnvisited
  }

  var isComplete: Bool { isWanted && !isSkipped }
}
