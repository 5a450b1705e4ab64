import FieldCrypto
import Wording

/// All that the rest of the program knows of another library's format. Each has a folder, and a line in the registry.
package protocol FormatDescriptor: Sendable {
  /// As a policy and the state spell it.
  var name: String { get }
  /// Its settings, apart from `deterministic` and `downcase`.
  var options: [FormatOption] { get }
  /// Whether it can give equal values equal ciphertext, and so takes those two settings.
  var canBeDeterministic: Bool { get }
  /// Whether its column holds bytes, and not text.
  var storesBytes: Bool { get }
  /// Whether the empty text is stored as itself.
  var leavesEmptyText: Bool { get }
  /// How every stored value starts. Nil if nothing marks one.
  var marker: String? { get }
  /// What the library adds to a field's name, if it keeps the ciphertext in a twin.
  var twinSuffix: String? { get }
  /// How its values can be told with no key, if they can.
  var signature: KnownCiphertext? { get }

  /// Nil for a format that is under the main key.
  func key(for settings: LibrarySettings) -> LibraryKey?
  func coding(for settings: LibrarySettings, shape: ValueShape) -> any PlaintextCoding
  func container(for settings: LibrarySettings, at place: ContainerPlace) throws -> any Container
}

extension FormatDescriptor {
  package var options: [FormatOption] { [] }
  package var canBeDeterministic: Bool { false }
  package var storesBytes: Bool { false }
  package var leavesEmptyText: Bool { false }
  package var marker: String? { nil }
  package var twinSuffix: String? { nil }
  package var signature: KnownCiphertext? { nil }
}

/// A setting of one format, whose value is one of some words.
package struct FormatOption: Sendable {
  package enum Fallback: Sendable {
    case word(String)
    /// The policy has to choose, and this says how.
    case required(hint: String)
  }

  package var name: String
  package var choices: [String]
  package var fallback: Fallback
  /// Whether a policy may set it once, for all its fields.
  package var isInherited = false
}

/// What a container is made for.
package struct ContainerPlace {
  /// Where the ciphertext was first stored.
  package var table: String
  package var column: String
  package var key: EncryptionKey
  /// Main keys that a rotation has yet to replace everywhere, and those that it has.
  package var earlierKeys: [EncryptionKey] = []
  package var retiredKeys: [EncryptionKey] = []

  package init(table: String, column: String, key: EncryptionKey) {
    self.table = table
    self.column = column
    self.key = key
  }
}
