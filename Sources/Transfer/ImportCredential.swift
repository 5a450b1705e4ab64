import FieldCrypto
import MigrationEngine
import Wording

/// Finds the key of an export among all that the operator has given, and all that this leads to in the database.
final class ImportCredential {

  let path: String
  let oldKey: EncryptionKey?
  let recoveryCode: RecoveryCode?
  let ledger: Ledger
  let vault: KeyVault
  let reporter: Reporter
  /// The export's own slot, if that is what gave its key.
  private var openedSlot: KeySlot.Opening?

  init(
    path: String, oldKey: EncryptionKey?, recoveryCode: RecoveryCode?, ledger: Ledger, vault: KeyVault,
    reporter: Reporter
  ) {
    self.ledger = ledger
    self.vault = vault
    self.reporter = reporter
    self.path = path
    self.oldKey = oldKey
    self.recoveryCode = recoveryCode
  }

  /// Anyone who has a slot can make a file of their own around it. The keys that would vouch for it are in the manifest.
  func requireVouchedKey(of file: ExportReader) throws {
    guard try openedSlot?.isVouchedFor(among: file.manifest.key) == false else { return }
    throw ExportReader.damage(to: path, "is under a key that its passphrase never vouched for")
  }

  func key(for header: ExportFormat.Header) throws -> EncryptionKey {
    let row = header.owner?.row
    if let key = [vault.key, oldKey].compactMap(\.self).first(where: { $0.id == header.kid }) { return key }
    let mainID = row == nil ? header.kid : row?.mainKeyID
    do {
      let key =
        try mainID.flatMap { try mainKey($0, slots: header.slots ?? []) }.map { try unwrap(row, under: $0) }
        ?? row.flatMap(ownKey)
      guard let key else { throw refusal(of: row, under: mainID) }
      guard key.id == header.kid else { throw ExportReader.damage(to: path) }
      return key
    } catch CryptoError.damagedWrappedKey, CryptoError.costOutOfBounds {
      throw ExportReader.damage(to: path)
    }
  }

  private func unwrap(_ row: WrappedOwnerKey?, under key: EncryptionKey) throws -> EncryptionKey {
    try row.map(OwnerKeyWrapper(key).unwrap) ?? key
  }

  private func ownKey(in row: WrappedOwnerKey) throws -> EncryptionKey? {
    guard row.isUnderPassphrase, let passphrase = try vault.askForPassphrase() else { return nil }
    do {
      return try row.unwrap(using: passphrase)
    } catch CryptoError.wrongWrappingKey {
      return nil
    }
  }

  private func mainKey(_ id: KeyID, slots: [KeySlot]) throws -> EncryptionKey? {
    if let key = [vault.key, oldKey].compactMap(\.self).first(where: { $0.id == id }) { return key }
    if let key = try keyInDatabase(id) { return key }
    let opensDatabase = !ledger.state.slots.isEmpty && ledger.state.key?.allIDs.contains(id) == true
    let asks = vault.key == nil && (opensDatabase || !slots.isEmpty)
    guard let secret = try recoveryCode?.passphrase ?? (asks ? vault.askForPassphrase() : vault.passphrase) else {
      return nil
    }
    let kind: KeySlot.Kind = recoveryCode == nil ? .passphrase : .recovery
    for slot in slots where slot.kind == kind {
      try reporter.checkSignal()
      if let opened = try slot.open(with: secret) {
        openedSlot = opened
        return opened.key
      }
    }
    guard opensDatabase else { return nil }
    // The passphrase may have been changed since the export.
    try vault.unlock(kind, with: secret)
    return try keyInDatabase(id)
  }

  private func keyInDatabase(_ id: KeyID) throws -> EncryptionKey? {
    guard let key = vault.key, let record = ledger.state.key, key.id == record.id else { return nil }
    return key.id == id ? key : try record.earlierKey(id, under: key)
  }

  private func refusal(of row: WrappedOwnerKey?, under mainID: KeyID?) -> MigrationError {
    guard let mainID else {
      return MigrationError(
        .usage, "\(path) is under the key of owner \(row?.owner ?? ""), which nothing that was given opens",
        hint: "give the owner's passphrase or key; nothing was changed")
    }
    let isReplaced = ledger.state.key?.earlier.contains { $0.id == mainID } == true
    return MigrationError(
      .usage, "\(path) is under the key \(mainID), which nothing that was given opens",
      hint: isReplaced
        ? "a rotation has replaced that key here: give it with \(option: .oldKeyFile), beside the present one"
        : "give that key\(row == nil ? ", or a passphrase that the source had at the time" : ""); nothing was changed")
  }
}
