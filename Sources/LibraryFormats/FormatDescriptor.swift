import FieldCrypto

/// All that the rest of the program knows of another library's format. Each has a folder, and a line in the registry.
package protocol FormatDescriptor: Sendable {
  /// As a policy and the state spell it.
  var name: String { get }
  /// Its settings, apart from `deterministic`, `downcase` and `pad`.
  var options: [FormatOption] { get }
  /// Whether it can give equal values equal ciphertext, and so takes the first two of those.
  var canBeDeterministic: Bool { get }
  /// What `pad: true` means to it. Nil if it has no padding.
  var usualPadding: Int? { get }

  /// Whether its column holds bytes, and not text.
  var storesBytes: Bool { get }
  /// Whether the empty text is stored as itself.
  var leavesEmptyText: Bool { get }
  /// How every stored value starts. Nil if nothing marks one.
  var marker: String? { get }
  /// Whether its container tells a value that fails to open from plaintext.
  var isSelfEvident: Bool { get }
  /// What the library adds to a field's name, if it keeps the ciphertext in a twin.
  var twinSuffix: String? { get }
  /// How the library searches, if it has a way of its own.
  var lookup: LibraryLookup? { get }

  /// How its values can be told in any column with no key, if they can.
  var signature: KnownCiphertext? { get }
  /// Whether a value is laid out as its ciphertext is, in a column that is said to hold some.
  func resembles(_ stored: Value) -> Bool
  /// For a format that is under the main key: how to find its values under these keys, wherever they are.
  func trace(of keys: [EncryptionKey]) throws -> KeyTrace?

  /// Nil for a format that is under the main key.
  func key(for settings: LibrarySettings) -> LibraryKey?
  func coding(for settings: LibrarySettings, form: ColumnForm) -> any PlaintextCoding
  func container(for settings: LibrarySettings, at place: ContainerPlace) throws -> any Container

  /// Why the application would not read, or not find, what it did before in such a column.
  func objection(to form: ColumnForm, under settings: LibrarySettings) -> FormatObjection?
  /// What the application's model needs.
  func modelLines(for field: ModelField) -> [String]
}

extension FormatDescriptor {
  package var options: [FormatOption] { [] }
  package var canBeDeterministic: Bool { false }
  package var usualPadding: Int? { nil }
  package var storesBytes: Bool { false }
  package var leavesEmptyText: Bool { false }
  package var marker: String? { nil }
  package var isSelfEvident: Bool { marker != nil }
  package var twinSuffix: String? { nil }
  package var lookup: LibraryLookup? { nil }
  package var signature: KnownCiphertext? { nil }

  package func resembles(_ stored: Value) -> Bool { signature?.matches(stored.bytes) ?? false }

  package func trace(of keys: [EncryptionKey]) throws -> KeyTrace? { nil }

  package func objection(to form: ColumnForm, under settings: LibrarySettings) -> FormatObjection? { nil }

  package func modelLines(for field: ModelField) -> [String] { [] }
}

/// What stands between a field and its library.
package struct FormatObjection: Equatable, Sendable {
  /// The rest of a sentence whose subject is the field.
  package var predicate: String
  package var remedy: String

  /// For a type that the library has no way to read.
  static func unreadable(_ form: ColumnForm, by library: String) -> FormatObjection {
    FormatObjection(
      predicate: "is \(form.declared), which \(library) would not read back as it does now",
      remedy: "give the column a type that the format supports, or use `format: envelope`")
  }
}

/// A library's own column for searching by a field.
package enum LibraryLookup: Sendable {
  /// We can fill it. `suffixes` are what its name may add to the field's, the usual one first.
  case shared(
    suffixes: [String], saltVariable: String,
    make: @Sendable ([BlindIndex.Normalization], _ salt: String) throws -> any ValueIndex)
  /// Only the application can.
  case applications(suffix: String, backfill: String)
}

/// How to find a format's values under some keys. It serves one thread.
package struct KeyTrace {
  /// A text value holds one of these. Blobs are all tried.
  package var needles: [String] = []
  package var matches: (Value) throws -> Bool
}

/// A field, as its application's model has it.
package struct ModelField {
  package var name: String
  package var storedColumn: String
  /// The library's own.
  package var indexColumn: String?
  /// Ours, which the library knows nothing of.
  package var blindIndexColumn: String?
  package var normalize: [BlindIndex.Normalization] = []
  package var context = ""
  package var form: ColumnForm
  package var settings: LibrarySettings
  /// The names that its key is derived from, where those are not the table's and the column's.
  package var keyNames: (table: String, column: String)?

  package init(name: String, storedColumn: String, form: ColumnForm, settings: LibrarySettings) {
    self.name = name
    self.storedColumn = storedColumn
    self.form = form
    self.settings = settings
  }
}

/// What a container is made for.
package struct ContainerPlace {
  /// Where the ciphertext was first stored.
  package var table: String
  package var column: String
  package var context: String
  package var key: EncryptionKey
  /// The text that the key was made from, if the library's key has one.
  package var secret: String?
  /// Main keys that a rotation has yet to replace everywhere, and those that it has.
  package var earlierKeys: [EncryptionKey] = []
  package var retiredKeys: [EncryptionKey] = []

  package init(table: String, column: String, key: EncryptionKey) {
    self.table = table
    self.column = column
    self.key = key
    context = "\(table).\(column)"
  }
}
