import FieldCrypto

/// What the operator has given to get at the data key. The first member that is there is the one used.
package struct Credential: Sendable {
  package var key: EncryptionKey?
  package var passphrase: Passphrase?
  /// Asks for a passphrase, and gives nil if there is nobody to ask. It is called only when a key is needed and the
  /// database has slots.
  package var prompt: @Sendable () throws -> Passphrase?

  /// What other libraries' keys are made from, by the names that those libraries give it.
  package var librarySecrets: [String: String] = [:]

  package init(
    key: EncryptionKey? = nil, passphrase: Passphrase? = nil,
    prompt: @escaping @Sendable () throws -> Passphrase? = { nil }
  ) {
    self.key = key
    self.passphrase = passphrase
    self.prompt = prompt
  }
}
