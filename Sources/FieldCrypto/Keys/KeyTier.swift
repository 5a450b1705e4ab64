/// A tier of sensitivity that has a key of its own, so that a reader can be given the lower one alone.
public struct KeyTier: Hashable, Sendable, CustomStringConvertible {
  /// As a policy spells it.
  public let description: String

  /// `sensitivity: high`.
  public static let high = KeyTier(description: "high")
  /// `sensitivity: medium`.
  public static let medium = KeyTier(description: "medium")

  package static let all = [high, medium]

  /// The tier's key under `key_per_tier`, given the main key.
  public func key(under main: EncryptionKey) throws -> EncryptionKey {
    try FieldCryptoError.translating { try main.derived("migrator tier \(description)") }
  }
}

extension KeyTier {
  package init?(named name: String?) {
    guard let tier = Self.all.first(where: { $0.description == name }) else { return nil }
    self = tier
  }
}

/// A keyring in which a tier's keys stand for the main ones.
package struct TierKeyring: Keyring {
  private let base: any Keyring
  private let keys: [EncryptionKey]
  package let retiredKeys: [EncryptionKey]

  package init(_ tier: KeyTier, of base: any Keyring) throws {
    self.base = base
    keys = try base.openingKeys(owner: nil).map(tier.key)
    retiredKeys = try base.retiredKeys.map(tier.key)
  }

  package func key(for purpose: KeyPurpose, id: KeyID?, owner: OwnerID?) throws -> EncryptionKey? {
    try purpose == .values ? keys.first { id == nil || $0.id == id } : base.key(for: purpose, id: id, owner: owner)
  }

  package func openingKeys(owner: OwnerID?) -> [EncryptionKey] { keys }

  package func absence(of id: KeyID?, owner: OwnerID?) -> KeyAbsence? {
    retiredKeys.contains { $0.id == id } ? .retired : nil
  }
}
