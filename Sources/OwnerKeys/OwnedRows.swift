import FieldCrypto
import MigrationEngine
import StoreAPI

/// Runs a transform with the keys of each batch's owners, so that the batch loop knows nothing of them.
final class OwnedRows: RowTransform {
  private let source: OwnerKeySource
  private let ownerCell: Int
  private let storesKeys: Bool
  private let makeTransform: (any Keyring) throws -> any RowTransform

  init(
    _ source: OwnerKeySource, ownerCell: Int, storesKeys: Bool,
    making: @escaping (any Keyring) throws -> any RowTransform
  ) {
    self.source = source
    self.ownerCell = ownerCell
    self.storesKeys = storesKeys
    makeTransform = making
  }

  func apply(to batch: RowBatch, tally: inout Tally) throws {
    let owners = Set((0..<batch.count).compactMap { batch[$0, ownerCell]?.ownerID })
    let known = source.recentKeys(of: owners, forWriting: storesKeys)
    let keyring = try OwnerKeyring(owners: owners, known: known, source: source)
    try makeTransform(keyring).apply(to: batch, tally: &tally)
    guard storesKeys else { return }
    if !batch.editedRows.isEmpty { try source.confirm(known) }
    try keyring.storeNewKeys()
  }
}
