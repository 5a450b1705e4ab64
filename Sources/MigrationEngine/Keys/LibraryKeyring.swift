import FieldCrypto

/// Adds other libraries' keys to a keyring.
struct LibraryKeyring: Keyring {
  private let base: any Keyring
  private let keys: LibraryKeys
  /// For a dry run, in which a key that is not given is made up.
  private let improvises: Bool

  init(adding keys: LibraryKeys, to base: any Keyring, improvises: Bool) {
    self.keys = keys
    self.base = base
    self.improvises = improvises
  }

  func key(for purpose: KeyPurpose, id: KeyID?, owner: OwnerID?) throws -> EncryptionKey? {
    guard case .library(let wanted) = purpose else { return try base.key(for: purpose, id: id, owner: owner) }
    // Derived, so that it is the same each time that it is asked for.
    if improvises, let missing = keys.missingVariable(of: wanted),
      let key = try base.key(for: .values, id: nil, owner: nil)
    {
      return try key.derived(missing)
    }
    return try keys.key(wanted)
  }

  func openingKeys(owner: OwnerID?) throws -> [EncryptionKey] { try base.openingKeys(owner: owner) }

  var retiredKeys: [EncryptionKey] { base.retiredKeys }

  func secret(named variable: String) -> String? { keys.secret(named: variable) }

  func absence(of id: KeyID?, owner: OwnerID?) throws -> KeyAbsence? { try base.absence(of: id, owner: owner) }
}
