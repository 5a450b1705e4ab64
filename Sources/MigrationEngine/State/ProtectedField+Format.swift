import FieldCrypto

/// A field's format, if it is another library's.
package struct LibraryRecord: Equatable, Codable, Sendable {
  package var settings: LibrarySettings
  /// Where the ciphertext was at the first run. Lockbox derives its key from these, so they outlive a rename.
  package var table: String
  package var column: String
  /// The library's own key, so that another is refused before it can be mixed in.
  package var keyID: KeyID?
  /// Whether a run has been validated. Until then, a value with no marker that fails is plaintext.
  package var isSettled = false
}

extension ProtectedField {
  /// What the column that holds its ciphertext must be able to take.
  enum Storage {
    case text, bytes
    /// The document that it holds already, a little longer.
    case document
  }

  var storage: Storage { paths != nil ? .document : library?.settings.name == .cryptokit ? .bytes : .text }

  /// How a value that we have sealed starts; nil if nothing tells.
  var prefix: String? { paths != nil ? nil : library.map(\.settings.prefix) ?? EnvelopeFormat.prefix }

  var hasNoMarker: Bool { library != nil && prefix == nil }

  package var isUnderMainKey: Bool { library?.settings.key == nil }

  package var coding: PlaintextCoding? { library.map { PlaintextCoding($0.settings, shape: originalType.encoding) } }

  func fits(_ column: TableColumn) -> Bool {
    switch storage {
    case .text: column.holdsAnyText
    case .bytes: column.holdsBlobs
    case .document: column.holdsAnyText || column.holdsBlobs || column.type.encoding == .json
    }
  }

  package func makeFormat(keyring: any Keyring, drawsAhead: Bool = false) throws -> any ValueFormat {
    let padding = Padding(toMultipleOf: pad)
    let context = bind == .unbound ? nil : context
    if let paths {
      return try DocumentFormat(
        paths: paths.map(JSONPath.init), context: context, bindsRow: bind == .row, padding: padding, keyring: keyring,
        drawsAhead: drawsAhead)
    }
    guard let library else {
      return try EnvelopeFormat(
        context: context, bindsRow: bind == .row, padding: padding, keyring: keyring, drawsAhead: drawsAhead)
    }
    return try LibraryFormat(
      library.settings, shape: originalType.encoding, table: library.table, column: library.column,
      key: key(in: keyring), earlierKeys: Array(keyring.openingKeys(owner: nil).dropFirst()),
      retiredKeys: keyring.retiredKeys)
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
