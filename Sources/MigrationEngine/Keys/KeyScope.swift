import FieldCrypto

/// Whose rows a command works on, and under whose keys.
package enum KeyScope {
  case main
  case owner(OwnerAccess)

  package var access: OwnerAccess? {
    guard case .owner(let access) = self else { return nil }
    return access
  }

  /// Only a command that sees every row can say how far a table has come.
  package var isWhole: Bool { access == nil }

  var hasMainKey: Bool { access?.hasMainKey ?? true }

  package func covers(_ table: ProtectedTable) -> Bool { isWhole || table.hasOwners }
}

/// A command's hold on one owner's rows, which may be all that its credential opens.
package struct OwnerAccess {
  /// As the database spells it.
  package var owner: String
  /// The owner's own key. Nil if only the main key was given.
  package var key: EncryptionKey?
  package var hasMainKey: Bool
  /// The row of a key that was just made, and is not stored yet.
  package var newRow: WrappedOwnerKey?

  package init(owner: String, hasMainKey: Bool) {
    self.owner = owner
    self.hasMainKey = hasMainKey
  }
}

/// For an owner who has no more than their own key.
struct EmptyKeyring: Keyring {
  func key(for purpose: KeyPurpose, id: KeyID?, owner: OwnerID?) -> EncryptionKey? { nil }
}
