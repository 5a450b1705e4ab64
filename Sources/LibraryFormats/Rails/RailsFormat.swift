import FieldCrypto
import Primitives
import Wording

/// That of Active Record Encryption.
package struct RailsFormat: FormatDescriptor {
  private static let rounds = 65_536

  package let name = "rails"
  package let options = [
    FormatOption(
      name: "digest", choices: ["sha256", "sha1"],
      fallback: .required(
        hint: "`digest: sha256` with the defaults of Rails 7.1 or later; `digest: sha1` with earlier ones"),
      isInherited: true)
  ]
  package let canBeDeterministic = true
  package let marker: String? = #"{"p":"#

  package init() {}

  /// `jsonb` puts a message's headers first.
  package var signature: KnownCiphertext? {
    KnownCiphertext(title: "Rails", format: name, beginnings: [#"{"p":"#, #"{"h":"#]) { bytes in
      guard bytes.starts(with: #"{"p":"#.utf8) || bytes.starts(with: #"{"h":"#.utf8), let message = JSONDocument(bytes),
        let headers = message.members(of: 0, named: Array("h".utf8)).first
      else { return false }
      return KnownCiphertext.has(["p"], in: bytes) && KnownCiphertext.has(["iv", "at"], in: message.text(of: headers))
    }
  }

  package func key(for settings: LibrarySettings) -> LibraryKey? {
    let digest = settings.options["digest"] ?? "sha256"
    let secret = settings.isDeterministic ? "DETERMINISTIC_KEY" : "PRIMARY_KEY"
    let variables = [secret, "KEY_DERIVATION_SALT"].map { "ACTIVE_RECORD_ENCRYPTION_" + $0 }
    return LibraryKey(
      "\(name) \(digest) \(secret)", from: variables, expecting: "the text from the application's credentials"
    ) { secrets in
      try EncryptionKey {
        try PBKDF2.derive(
          from: Array(secrets[0].utf8), salt: Array(secrets[1].utf8), rounds: Self.rounds, digest: digest, into: $0)
      }
    }
  }

  package func coding(for settings: LibrarySettings, shape: ValueShape) -> any PlaintextCoding {
    RailsCoding(shape: shape, downcases: settings.downcases)
  }

  package func container(for settings: LibrarySettings, at place: ContainerPlace) throws -> any Container {
    try RailsContainer(key: place.key, isDeterministic: settings.isDeterministic)
  }
}

struct RailsCoding: PlaintextCoding {
  let shape: ValueShape
  let downcases: Bool

  func encode(_ value: Value) -> [UInt8]? { Array(normalized(value).bytes) }

  func normalized(_ value: Value) -> Value {
    guard downcases, let text = String(validating: value.bytes, as: UTF8.self) else { return value }
    return Value(value.type, ArraySlice(text.lowercased().utf8))
  }
}
