/// The main key, and the keys that it replaced. It holds no owner's key.
package struct KeySet: Keyring {
  private let current: EncryptionKey
  private let earlier: [EncryptionKey]
  private let retired: [KeyID: EncryptionKey?]
  private let lookup: EncryptionKey?

  /// - Parameters:
  ///   - current: The key that seals.
  ///   - earlier: Keys that still open values.
  ///   - retired: Keys that may have leaked, and so vouch for no value. Those that are given open snapshots.
  ///   - lookup: Needed once the data key has changed, since blind indexes stay under the first lookup key.
  package init(
    current: EncryptionKey, earlier: [EncryptionKey] = [], retired: [KeyID: EncryptionKey?] = [:],
    lookup: EncryptionKey? = nil
  ) {
    self.current = current
    self.earlier = earlier
    self.retired = retired
    self.lookup = lookup
  }

  package func key(for purpose: KeyPurpose, id: KeyID?, owner: OwnerID?) throws -> EncryptionKey? {
    guard owner == nil else { return nil }
    let dataKey = id == nil || id == current.id ? current : earlier.first { $0.id == id }
    switch purpose {
    case .values: return dataKey
    case .snapshots: return try (dataKey ?? id.flatMap { retired[$0] ?? nil })?.derived("migrator snapshot")
    case .library: return nil
    case .lookup: return try lookupKey()
    }
  }

  package func lookupKey() throws -> EncryptionKey { try lookup ?? current.derived("migrator lookup") }

  package func openingKeys(owner: OwnerID?) -> [EncryptionKey] { owner == nil ? [current] + earlier : [] }

  package var retiredKeys: [EncryptionKey] { retired.values.compactMap(\.self) }

  package func absence(of id: KeyID?, owner: OwnerID?) -> KeyAbsence? {
    id.flatMap { retired[$0] }.map { _ in .retired }
  }
}
