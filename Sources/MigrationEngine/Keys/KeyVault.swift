import FieldCrypto
import Wording

/// Turns the operator's credential into keyrings.
package final class KeyVault {
  /// The key that was given, or that a slot has yielded. `dataKey()` checks it.
  package var key: EncryptionKey? {
    get { ledger.givenKey }
    set { ledger.givenKey = newValue }
  }
  /// The passphrase that was given, or typed at the prompt.
  package private(set) var passphrase: Passphrase?
  /// The id of the slot that yielded the key.
  package internal(set) var openedSlot: String?
  package var scope = KeyScope.main
  package let prompt: () throws -> Passphrase?

  let ledger: Ledger
  let reporter: Reporter
  let libraryKeys: LibraryKeys
  let isDryRun: Bool

  init(_ setup: Setup, ledger: Ledger, reporter: Reporter) {
    self.ledger = ledger
    self.reporter = reporter
    passphrase = setup.credential.passphrase
    prompt = setup.credential.prompt
    libraryKeys = LibraryKeys(secrets: setup.credential.librarySecrets)
    isDryRun = setup.isDryRun
    key = setup.credential.key
  }

  /// Whether there is a key to be had without asking anyone.
  var hasKey: Bool { key != nil || (passphrase != nil && !ledger.state.slots.isEmpty) }

  /// The passphrase that was given, or one that is typed now.
  @discardableResult
  package func askForPassphrase() throws -> Passphrase? {
    passphrase = try passphrase ?? prompt()
    return passphrase
  }

  /// The main key, once it is known to be this database's.
  @discardableResult
  package func dataKey() throws -> EncryptionKey {
    let key = try key ?? unlockWithPassphrase()
    let state = ledger.state
    if let record = state.key, record.id != key.id { throw Self.refusal(of: key, by: record) }
    // Only a store of owners' rows alone can do without a key's record, and so without a seal.
    guard state.key != nil || state.tables.allSatisfy({ $0.hasOwners || $0.fields.isEmpty }) else {
      throw MigrationError.alteredState
    }
    try ledger.authenticate(under: key)
    return key
  }

  /// The main keys that the scope has, with the libraries'. Owners' keys are added for each batch.
  package func keyring() throws -> any Keyring {
    guard scope.hasMainKey else { return EmptyKeyring() }
    let key = try dataKey()
    return addingLibraryKeys(to: try ledger.state.key?.keys(under: key) ?? KeySet(current: key))
  }

  package func addingLibraryKeys(to keyring: any Keyring) -> any Keyring {
    LibraryKeyring(adding: libraryKeys, to: keyring, improvises: isDryRun)
  }

  package func newKeyRecord() throws -> KeyRecord { try KeyRecord(dataKey()) }

  private static func refusal(of key: EncryptionKey, by record: KeyRecord) -> MigrationError {
    var way = Advice(
      forOperator: "give that key with \(option: .keyFile) or \(option: .keyVariable)",
      forProgrammer: "give that key as the credential")
    if record.earlier.contains(where: { $0.id == key.id }) { way = "a rotation has replaced it: give the new key" }
    return MigrationError(
      .usage, "wrong key: its id is \(key.id), and this database is encrypted under \(record.id)",
      hint: "\(way); nothing was changed", reason: .wrongKey)
  }
}
