/// What a key is wanted for. No key serves two purposes.
package enum KeyPurpose: Equatable, Sendable {
  case values
  case snapshots
  case lookup
  case library(LibraryKey)
}

/// Why a keyring lacks a key that it knows of.
package enum KeyAbsence: Sendable {
  /// A rotation has replaced it.
  case retired
  /// Its owner holds it.
  case locked
  /// It was destroyed on purpose.
  case forgotten
  /// Its wrap does not open.
  case damaged
}

/// Finds keys, so that nothing else needs to know where they are kept.
package protocol Keyring: Sendable {
  /// Returns nil for a key that this keyring does not hold.
  ///
  /// - Parameters:
  ///   - purpose: What the key will be used for.
  ///   - id: The id of the data key, whatever the purpose; nil for the current one, to seal with.
  ///   - owner: Whose key it is; nil for the main key.
  func key(for purpose: KeyPurpose, id: KeyID?, owner: OwnerID?) throws -> EncryptionKey?

  /// What to try on a value that does not name its key, the current one first. It never makes a key.
  func openingKeys(owner: OwnerID?) throws -> [EncryptionKey]

  /// Those that are still at hand. They only tell why a value that names no key does not open.
  var retiredKeys: [EncryptionKey] { get }

  /// One of the texts that other libraries' keys are made from. Nil if it was not given.
  func secret(named variable: String) -> String?

  /// Nil if it knows nothing of a key that `key(for:id:owner:)` did not find.
  func absence(of id: KeyID?, owner: OwnerID?) throws -> KeyAbsence?
}

extension Keyring {
  package func openingKeys(owner: OwnerID?) throws -> [EncryptionKey] {
    try key(for: .values, id: nil, owner: owner).map { [$0] } ?? []
  }

  package var retiredKeys: [EncryptionKey] { [] }

  package func secret(named variable: String) -> String? { nil }

  package func absence(of id: KeyID?, owner: OwnerID?) throws -> KeyAbsence? { nil }
}
