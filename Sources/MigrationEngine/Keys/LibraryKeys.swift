import FieldCrypto
import Synchronization
import Wording

/// Other libraries' keys. Each is made once, since some are slow to derive on purpose.
package final class LibraryKeys: Sendable {
  private let secrets: [String: String]
  private let made = Mutex<[String: EncryptionKey]>([:])

  package init(secrets: [String: String]) {
    self.secrets = secrets
  }

  package func added(to keyring: any Keyring) -> any Keyring {
    LibraryKeyring(adding: self, to: keyring, improvises: false)
  }

  func secret(named variable: String) -> String? { secrets[variable].flatMap { $0.isEmpty ? nil : $0 } }

  func missingVariable(of wanted: LibraryKey) -> String? {
    wanted.variables.first { secrets[$0, default: ""].isEmpty }
  }

  package func key(_ wanted: LibraryKey) throws -> EncryptionKey {
    if let missing = missingVariable(of: wanted) {
      throw MigrationError(.usage, "\(missing) is not set", hint: "give it the value that the application has")
    }
    return try made.withLock { made in
      guard let key = try made[wanted.name] ?? wanted.make(wanted.variables.map { secrets[$0, default: ""] }) else {
        throw MigrationError(.usage, "\(wanted.variables[0]) is not a key", hint: "it must be \(wanted.expectation)")
      }
      made[wanted.name] = key
      return key
    }
  }
}
