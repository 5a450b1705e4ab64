import FieldCrypto
import LibraryFormats
import StoreAPI
import Wording

/// A field's format, if it is another library's.
package struct LibraryRecord: Equatable, Codable, Sendable {
  /// The names that are stored.
  private enum CodingKeys: String, CodingKey {
    case settings, table, column, keyID
    case isValidated = "isSettled"
  }

  package var settings: LibrarySettings
  /// Where the ciphertext was at the first run. A key may be derived from these, so they outlive a rename.
  package var table: String
  package var column: String
  /// The library's own key, so that another is refused before it can be mixed in.
  package var keyID: KeyID?
  /// Until a run has been validated, a value with no marker that fails is plaintext.
  package var isValidated = false
}

extension ProtectedField {
  /// What the column that holds its ciphertext must be able to take.
  enum Storage {
    case text, bytes
    /// The document that it holds already, a little longer.
    case document
  }

  var storage: Storage {
    if paths != nil { return .document }
    return library?.settings.format.storesBytes == true ? .bytes : .text
  }

  package var formatName: String { library?.settings.format.name ?? FormatRegistry.envelope }

  /// How a value that we have sealed starts; nil if nothing tells.
  var prefix: String? {
    if let library { return library.settings.format.marker }
    return paths == nil ? EnvelopeFormat.prefix : nil
  }

  var hasNoMarker: Bool { library != nil && prefix == nil }

  package var isUnderMainKey: Bool { library?.settings.key == nil }

  package var coding: (any PlaintextCoding)? { library?.settings.coding(for: originalType.encoding) }

  func fits(_ column: TableColumn) -> Bool {
    switch storage {
    case .text: column.holdsAnyText
    case .bytes: column.holdsBlobs
    case .document: column.holdsAnyText || column.holdsBlobs || column.type.encoding == .json
    }
  }

  package func makeFormat(keyring: any Keyring, drawsAhead: Bool = false) throws -> any ValueFormat {
    if let library {
      var place = ContainerPlace(table: library.table, column: library.column, key: try key(in: keyring))
      place.earlierKeys = Array(try keyring.openingKeys(owner: nil).dropFirst())
      place.retiredKeys = keyring.retiredKeys
      return try LibraryFormat(library.settings, shape: originalType.encoding, at: place)
    }
    let padding = Padding(toMultipleOf: pad)
    let context = bind == .unbound ? nil : context
    guard let paths else {
      return try EnvelopeFormat(
        context: context, bindsRow: bind == .row, padding: padding, keyring: keyring, drawsAhead: drawsAhead)
    }
    return try DocumentFormat(
      paths: paths.map(JSONPath.init), context: context, bindsRow: bind == .row, padding: padding, keyring: keyring,
      drawsAhead: drawsAhead)
  }

  package func makeBlindIndex(keyring: any Keyring) throws -> BlindIndex? {
    try lookup.map { try BlindIndex(context: context, normalize: $0.normalize, keyring: keyring) }
  }

  /// The key that its values are sealed under.
  func key(in keyring: any Keyring) throws -> EncryptionKey {
    let purpose = library?.settings.key.map(KeyPurpose.library) ?? .values
    guard let key = try keyring.key(for: purpose, id: nil, owner: nil) else { throw CryptoError.missingKey(purpose) }
    if let own = library?.settings.key, let recorded = library?.keyID, recorded != key.id {
      throw MigrationError(
        .usage,
        "wrong key: \(context) was not encrypted under what is now in \(own.variables.joined(separator: " and "))",
        hint: "give what the first run had; nothing was changed")
    }
    return key
  }
}
