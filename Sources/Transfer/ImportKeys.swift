import FieldCrypto
import MigrationEngine
import Wording

/// How an export's keys stand to the database's, and what that means for the values.
struct ImportKeys {
  /// The record that a database with no main key takes on.
  private(set) var adopted: KeyRecord?
  /// Set if a rotation has replaced the export's main key.
  private(set) var rotation: (keyring: KeySet, opening: OwnerKeyWrapper, sealing: OwnerKeyWrapper)?
  /// Whether the export's blind indexes are under the database's lookup key.
  private(set) var keepsIndexes: Bool
  private let fileKey: EncryptionKey
  private let mainID: KeyID?

  init(_ file: ExportReader, ledger: Ledger, vault: KeyVault, tables: Tables) throws {
    let owner = file.header.owner?.row
    let target = ledger.state.key
    let sourceIDs = file.manifest.key?.allIDs ?? file.manifest.keyIDs ?? []
    fileKey = file.key
    mainID = sourceIDs.first
    ledger.incomingKey = file.key
    keepsIndexes = Self.first(of: sourceIDs) == Self.first(of: target?.allIDs ?? [])
    // An owner who holds their own key can go anywhere.
    guard let source = mainID, owner.map({ $0.mainKeyID == source }) ?? true else { return }
    guard let target else {
      // An owner's word makes no main key.
      if owner == nil {
        adopted = file.manifest.key
      } else if vault.key?.id == source {
        adopted = try vault.newKeyRecord()
      }
      keepsIndexes = Self.first(of: sourceIDs) == Self.first(of: adopted?.allIDs ?? [])
      return
    }
    if target.id == source { return }
    guard target.allIDs.contains(source) else {
      throw MigrationError(
        .usage, "the export is under the key \(source), and \(tables.catalog.label) under another, \(target.id)",
        hint: sourceIDs.contains(target.id)
          ? "`\(command: .rotate)` this database to the export's key first"
          : "import into a database that has no key yet, or `\(command: .rotate)` one of the two to the other's key")
    }
    let current = try vault.dataKey()
    rotation = (
      KeySet(current: current, earlier: [file.key]), try OwnerKeyWrapper(file.key), try OwnerKeyWrapper(current)
    )
  }

  /// The row as the database should hold it.
  func rewrapped(_ row: WrappedOwnerKey) throws -> WrappedOwnerKey {
    guard let rotation, row.mainKeyID == mainID else { return row }
    do {
      return try rotation.sealing.wrap(row.keyID == fileKey.id ? fileKey : rotation.opening.unwrap(row), for: row.owner)
    } catch CryptoError.damagedWrappedKey {
      return row
    }
  }

  /// The lookup key comes from a database's first key, and outlives it. `ids` are in the order of `allIDs`.
  private static func first(of ids: [KeyID]) -> KeyID? { ids.dropFirst().first ?? ids.first }
}
