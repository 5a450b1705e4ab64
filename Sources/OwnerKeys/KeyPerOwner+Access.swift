import FieldCrypto
import MigrationEngine
import Wording

extension KeyPerOwner {
  private var key: EncryptionKey? { vault.key }
  private var passphrase: Passphrase? { vault.passphrase }

  /// A key is made for an owner who has none only where there is no main key. Elsewhere an operator's mistyped
  /// passphrase would pass for the owner's.
  package func enterScope(of written: String, in records: [ProtectedTable], makesKey: Bool) throws {
    guard vault.scope.isWhole else { return }
    let owner = try spelling(ofOwner: written, in: records)
    let row = try keyTable()?.row(of: owner)
    var access = OwnerAccess(owner: owner, hasMainKey: key != nil && key?.id == state.key?.id)
    let isTyped = key == nil && passphrase == nil
    if isTyped { try vault.askForPassphrase() }
    let isHeld = state.key?.allIDs.contains { $0 == row?.mainKeyID } ?? false
    if let key, let row, key.id == row.keyID {
      access.key = try row.addingEarlierKeys(to: key)
    } else if let row, !isHeld {
      if !access.hasMainKey || (passphrase != nil && row.isUnderPassphrase) { access.key = try ownKey(in: row) }
    } else if row == nil && state.key == nil && makesKey {
      let (newKey, newRow) = try makeKey(for: owner, confirms: isTyped)
      access.key = newKey
      access.newRow = newRow
    } else {
      try vault.dataKey()
      access.hasMainKey = true
    }
    vault.scope = .owner(access)
  }

  /// The key that an owner has, whoever's credential opens it.
  package func storedKey(ofOwner written: String) throws -> EncryptionKey {
    try enterScope(of: written, in: state.tables, makesKey: false)
    if let key = vault.scope.access?.key { return key }
    guard let row = try keyTable()?.row(of: vault.scope.access?.owner ?? written) else {
      throw MigrationError(keyless: written)
    }
    guard
      let key = try OwnerKeySource(main: vault.keyring(), table: nil, access: nil, turn: StoreTurn(at: tables.store))
        .unwrap(row)
    else {
      throw MigrationError(
        .usage, "the main key does not open the key of owner \(row.owner)", hint: "give the owner's passphrase or key")
    }
    return key
  }

  private func ownKey(in row: WrappedOwnerKey) throws -> EncryptionKey {
    let subject = "the key of owner \(row.owner)"
    do {
      if let passphrase, row.isUnderPassphrase { return try row.unwrap(using: passphrase) }
      // Nothing can be checked against a row in another scheme.
      if let key { return try row.keyID == nil ? key : OwnerKeyWrapper(key).unwrap(row) }
    } catch CryptoError.wrongWrappingKey {
      throw MigrationError(
        .usage, "that \(passphrase != nil && row.isUnderPassphrase ? "passphrase" : "key") does not open \(subject)",
        hint: "nothing was changed", reason: passphrase != nil && row.isUnderPassphrase ? .wrongPassphrase : .wrongKey)
    } catch CryptoError.damagedWrappedKey, CryptoError.costOutOfBounds {
      throw MigrationError(.failed, "\(subject) is damaged", hint: "restore its row of user_keys from a backup")
    }
    throw MigrationError(
      .usage, "\(subject) is the owner's to give",
      hint: Advice(
        forOperator: row.isUnderPassphrase
          ? "use \(option: .passphraseFile), or set \(option: .passphraseVariable)"
          : "give it with \(option: .keyFile)",
        forProgrammer: "give their \(row.isUnderPassphrase ? "passphrase" : "key") as the credential"))
  }

  private func makeKey(for owner: String, confirms: Bool) throws -> (EncryptionKey, WrappedOwnerKey) {
    let made = try EncryptionKey.generate()
    if let key { return (made, try OwnerKeyWrapper(key).wrap(made, for: owner)) }
    guard let passphrase else {
      throw MigrationError(
        .usage, "no passphrase or key was given for owner \(owner)",
        hint: Advice(
          forOperator: "use \(option: .passphraseFile) or \(option: .keyFile)",
          forProgrammer: "give one as the credential"))
    }
    let row = try WrappedOwnerKey(wrapping: made, owner: owner, under: passphrase, by: .usual)
    if confirms, try vault.prompt().flatMap({ try? row.unwrap(using: $0) }) == nil {
      throw MigrationError(.usage, "the two passphrases differ", hint: "a new one is typed twice; nothing was changed")
    }
    return (made, row)
  }
}

extension MigrationError {
  package init(keyless owner: String) {
    self.init(
      .usage, "owner \(owner) has no key",
      hint: "check the id; `\(command: .run)` gives one to each owner who has a value")
  }
}
