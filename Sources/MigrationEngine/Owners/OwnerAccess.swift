import FieldCrypto

/// A command's hold on one owner's rows, which may be all that its credential opens.
package struct OwnerAccess {
  /// As the database spells it.
  package var owner: String
  /// The owner's own key. Nil if only the main key was given.
  package var key: EncryptionKey?
  var hasMainKey: Bool
  /// The row of a key that was just made, and is not stored yet.
  var newRow: WrappedOwnerKey?
}

extension Session {
  /// Narrows every later walk to the rows of `written`, and works out whose credential was given.
  ///
  /// A key is made for an owner who has none only where there is no main key. Elsewhere an operator's mistyped
  /// passphrase would pass for the owner's.
  package func actAsOwner(_ written: String, of tables: [ProtectedTable], makesKey: Bool = false) throws {
    guard ownerAccess == nil else { return }
    let owner = try spelling(ofOwner: written, in: tables)
    let row = try ownerKeyTable()?.row(of: owner)
    var access = OwnerAccess(owner: owner, hasMainKey: key != nil && key?.id == state.key?.id)
    let isTyped = key == nil && passphrase == nil
    if isTyped { passphrase = try prompt() }
    if let key, let row, key.id == row.keyID {
      access.key = try row.addingEarlierKeys(to: key)
    } else if let row, row.mainKeyID.map({ state.key?.allIDs.contains($0) }) != true {
      if !access.hasMainKey || (passphrase != nil && row.isUnderPassphrase) { access.key = try ownKey(in: row) }
    } else if row == nil && state.key == nil && makesKey {
      (access.key, access.newRow) = try makeKey(for: owner, confirms: isTyped)
    } else {
      _ = try dataKey()
      access.hasMainKey = true
    }
    ownerAccess = access
  }

  /// The key that an owner has, whoever's credential opens it.
  package func storedKey(ofOwner written: String) throws -> EncryptionKey {
    try actAsOwner(written, of: state.tables)
    if let key = ownerAccess?.key { return key }
    guard let row = try ownerKeyTable()?.row(of: ownerAccess?.owner ?? written) else {
      throw MigrationError(keyless: written)
    }
    guard let key = try OwnerKeySource(main: keyring(), table: nil, access: nil, store: store).unwrap(row) else {
      throw MigrationError(
        .usage, "the main key does not open the key of owner \(row.owner)", hint: "give the owner's passphrase or key")
    }
    return key
  }

  private func ownKey(in row: WrappedOwnerKey) throws -> EncryptionKey {
    let (subject, unchanged) = ("the key of owner \(row.owner)", "nothing was changed")
    do {
      if let passphrase, row.isUnderPassphrase { return try row.unwrap(using: passphrase) }
      // Nothing can be checked against a row in another scheme.
      if let key { return try row.keyID == nil ? key : OwnerKeyWrapper(key).unwrap(row) }
    } catch CryptoError.wrongWrappingKey {
      throw MigrationError(
        .usage, "that \(passphrase != nil && row.isUnderPassphrase ? "passphrase" : "key") does not open \(subject)",
        hint: unchanged)
    } catch CryptoError.damagedWrappedKey, CryptoError.costOutOfBounds {
      throw MigrationError(.failed, "\(subject) is damaged", hint: "restore its row of user_keys from a backup")
    }
    throw MigrationError(
      .usage, "\(subject) is the owner's to give",
      hint: row.isUnderPassphrase ? "use --passphrase-file, or set MIGRATOR_PASSPHRASE" : "give it with --key-file")
  }

  private func makeKey(for owner: String, confirms: Bool) throws -> (EncryptionKey, WrappedOwnerKey) {
    let made = try EncryptionKey.generate()
    if let key { return (made, try OwnerKeyWrapper(key).wrap(made, for: owner)) }
    guard let passphrase else {
      throw MigrationError(
        .usage, "no passphrase or key was given for owner \(owner)", hint: "use --passphrase-file or --key-file")
    }
    let row = try WrappedOwnerKey(wrapping: made, owner: owner, under: passphrase, by: .argon2id)
    if confirms, try prompt().flatMap({ try? row.unwrap(using: $0) }) == nil {
      throw MigrationError(.usage, "the two passphrases differ", hint: "a new one is typed twice; nothing was changed")
    }
    return (made, row)
  }
}

/// For an owner who has no more than their own key.
struct EmptyKeyring: Keyring {
  func key(for purpose: KeyPurpose, id: KeyID?, owner: OwnerID?) -> EncryptionKey? { nil }
}

extension MigrationError {
  package init(keyless owner: String) {
    self.init(
      .usage, "owner \(owner) has no key", hint: "check the id; `migrator run` gives one to each owner who has a value")
  }
}
