import FieldCrypto
import LibraryFormats
import StoreAPI
import Wording

/// A field's format, if it is another library's.
package struct LibraryRecord: Equatable, Codable, Sendable {
  /// The names that are stored.
  private enum CodingKeys: String, CodingKey {
    case settings, table, column, keyID, hashesLookup, saltID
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
  /// Whether its `lookup` is the library's own hash, and what tells the salt of that from another.
  package var hashesLookup: Bool?
  package var saltID: String?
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

  var hasNoMarker: Bool { library?.settings.format.isSelfEvident == false }

  /// Nil for a field that is under the main key.
  var libraryKey: LibraryKey? { library?.settings.key ?? keyVariable.map { LibraryKey.plain.reading([$0]) } }

  package var isUnderMainKey: Bool { libraryKey == nil }

  /// What its plaintext is to a library.
  var form: ColumnForm {
    if let source { return source.form }
    if isForeign && storage == .bytes && originalType.encoding == .blob { return .unknown }
    return ColumnForm(
      originalType.encoding, declared: originalType.sql.contains("(") ? originalType.sql : originalType.base)
  }

  package var coding: (any PlaintextCoding)? {
    member == nil ? library?.settings.coding(for: form) : RecordMember.coding(for: form)
  }

  func fits(_ column: TableColumn) -> Bool {
    switch storage {
    case .text: column.holdsAnyText
    case .bytes: column.holdsBlobs
    case .document: column.holdsAnyText || column.holdsBlobs || column.type.encoding == .json
    }
  }

  /// For a member, that of its whole record.
  package func makeFormat(keyring: any Keyring, nonces: NonceDraw = .singly) throws -> any ValueFormat {
    if member != nil { return try wholeRecord.makeFormat(keyring: keyring, nonces: nonces) }
    if let library { return try makeFormat(library, keyring: keyring) }
    let keyring = try keyVariable == nil ? tiered(keyring) : KeySet(current: try key(in: keyring))
    let padding = Padding(toMultipleOf: pad)
    let context = bind == .unbound ? nil : context
    guard let paths else {
      return try EnvelopeFormat(
        context: context, bindsRow: bind == .row, padding: padding, keyring: keyring, nonces: nonces)
    }
    return try DocumentFormat(
      paths: paths.map(JSONPath.init), context: context, bindsRow: bind == .row, padding: padding, keyring: keyring,
      nonces: nonces)
  }

  func makeFormat(_ library: LibraryRecord, keyring: any Keyring) throws -> LibraryFormat {
    if member != nil { return try wholeRecord.makeFormat(library, keyring: keyring) }
    let keyring = try tiered(keyring)
    var place = ContainerPlace(table: library.table, column: library.column, key: try key(in: keyring))
    place.context = context
    place.secret = libraryKey?.variables.first.flatMap(keyring.secret)
    if isUnderMainKey {
      place.earlierKeys = Array(try keyring.openingKeys(owner: nil).dropFirst())
      place.retiredKeys = keyring.retiredKeys
    }
    return try LibraryFormat(library.settings, form: form, at: place)
  }

  private func tiered(_ keyring: any Keyring) throws -> any Keyring {
    try KeyTier(named: tier).map { try TierKeyring($0, of: keyring) } ?? keyring
  }

  package func makeBlindIndex(keyring: any Keyring) throws -> (any ValueIndex)? {
    guard let lookup else { return nil }
    guard library?.hashesLookup == true, case .shared(_, let variable, let make) = library?.settings.format.lookup
    else {
      return try BlindIndex(context: context, normalize: lookup.normalize, keyring: keyring)
    }
    if let recorded = library?.saltID, try recorded != saltID(in: keyring) {
      throw MigrationError(
        .usage, "wrong salt: \(context) was not hashed with what is now in \(variable)",
        hint: "give what the first run had; nothing was changed")
    }
    return try make(lookup.normalize, keyring.secret(named: variable) ?? "")
  }

  /// Nil unless its `lookup` is the library's own hash.
  func saltID(in keyring: any Keyring) throws -> String? {
    guard library?.hashesLookup == true, case .shared(_, let variable, _) = library?.settings.format.lookup else {
      return nil
    }
    return try key(in: keyring).derived("migrator salt " + (keyring.secret(named: variable) ?? "")).id.description
  }

  /// The key that its values are sealed under.
  func key(in keyring: any Keyring) throws -> EncryptionKey {
    let purpose = libraryKey.map(KeyPurpose.library) ?? .values
    guard let key = try keyring.key(for: purpose, id: nil, owner: nil) else { throw CryptoError.missingKey(purpose) }
    if let own = libraryKey, let recorded = library?.keyID, recorded != key.id {
      throw MigrationError(
        .usage,
        "wrong key: \(context) was not encrypted under what is now in \(own.variables.joined(separator: " and "))",
        hint: "give what the first run had; nothing was changed")
    }
    return key
  }
}
