#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// One owner's data key, wrapped: a row of the `user_keys` table, less its times.
///
///     let key = try EncryptionKey.generate()
///     let row = try WrappedOwnerKey(wrapping: key, owner: "42", passphrase: typed)
///     // Store the row. On another day:
///     let keys = FieldKeys(try row.unwrap(passphrase: typed))
///
/// Store a new key's row before, or together with, the first value under it, and never replace a row with another key.
/// After a rotation the row has a new key, and `FieldKeys` of that key opens the values under its earlier ones too.
///
/// The wrap is bound to its owner, so a row that is copied to another does not open. Every error is a
/// ``FieldCryptoError``: `foreign` for a wrong passphrase or key, and `damaged` for an altered row.
public struct WrappedOwnerKey: Equatable, Sendable {
  /// The `kek_kdf` of a key that is wrapped under another.
  package static let keyDerivation = "hkdf-sha256"
  private static let version = 1
  static let earlierContext = "earlier owner key"

  /// `user_id`, as the database prints it; a blob in lowercase hex.
  public let owner: String
  /// `wrapped_dek`.
  public let wrappedDEK: String
  /// `kek_kdf`.
  public let kekKDF: String
  /// `kdf_salt`.
  public let kdfSalt: String
  /// `kdf_params`, which is JSON.
  public let kdfParams: String
  /// `scheme_version`.
  public let schemeVersion: Int

  /// A row as it was read.
  public init(owner: String, wrappedDEK: String, kekKDF: String, kdfSalt: String, kdfParams: String, schemeVersion: Int)
  {
    self.owner = owner
    self.wrappedDEK = wrappedDEK
    self.kekKDF = kekKDF
    self.kdfSalt = kdfSalt
    self.kdfParams = kdfParams
    self.schemeVersion = schemeVersion
  }

  /// Wraps `key` so that the passphrase alone opens it. Argon2id makes this slow on purpose.
  public init(wrapping key: EncryptionKey, owner: String, passphrase: String) throws {
    self = try FieldCryptoError.translating {
      try Self(wrapping: key, owner: owner, under: Passphrase(passphrase), by: .usual)
    }
  }

  /// Wraps `key` under the database's main key, as `migrator run` does.
  public init(wrapping key: EncryptionKey, owner: String, under mainKey: EncryptionKey) throws {
    self = try FieldCryptoError.translating { try OwnerKeyWrapper(mainKey).wrap(key, for: owner) }
  }

  /// The key of an owner who holds it.
  public func unwrap(passphrase: String) throws -> EncryptionKey {
    try FieldCryptoError.translating { try unwrap(using: Passphrase(passphrase)) }
  }

  /// The key of an owner to whom it has not been handed over. Give both main keys while one replaces the other.
  public func unwrap(with mainKeys: FieldKeys) throws -> EncryptionKey {
    try FieldCryptoError.translating {
      let key = mainKeys.others.first { $0.id == mainKeyID } ?? mainKeys.current
      return try OwnerKeyWrapper(key).unwrap(self)
    }
  }
}

extension WrappedOwnerKey {
  package init(wrapping key: EncryptionKey, owner: String, under passphrase: Passphrase, by name: PassphraseKDF.Name)
    throws
  {
    let kdf = try PassphraseKDF(name)
    let encoder = JSONEncoder()
    encoder.outputFormatting = .sortedKeys
    self.init(
      owner: owner, wrappedDEK: try OwnerKeyWrapper(kdf.key(from: passphrase)).wrap(key, for: owner).wrappedDEK,
      kekKDF: name.rawValue, kdfSalt: kdf.salt,
      kdfParams: String(decoding: try encoder.encode(kdf.costs), as: UTF8.self),
      schemeVersion: Self.version)
  }

  init(owner: String, wrappedDEK: String, under id: KeyID) {
    self.init(
      owner: owner, wrappedDEK: wrappedDEK, kekKDF: Self.keyDerivation, kdfSalt: "", kdfParams: #"{"kid":"\#(id)"}"#,
      schemeVersion: Self.version)
  }

  package var ownerID: OwnerID { OwnerID(owner) }

  /// The id of the key inside. Nil for a row in somebody else's scheme.
  package var keyID: KeyID? { schemeVersion == Self.version ? Self.id(named: "dek", in: wrappedDEK) : nil }

  /// That id, then those of the keys that it has replaced.
  package var allKeyIDs: [KeyID] {
    keyID.map { [$0] + earlierWraps.compactMap { Self.id(named: "dek", in: $0) } } ?? []
  }

  /// `key` is the one inside.
  package func addingEarlierKeys(to key: EncryptionKey) throws -> EncryptionKey {
    let wraps = earlierWraps
    if wraps.isEmpty { return key }
    guard let earlier = try? wraps.map({ try key.unwrap($0, context: Self.earlierContext) }) else {
      throw CryptoError.damagedWrappedKey
    }
    return try EncryptionKey(earlier: earlier) { bytes in key.withBytes { bytes.copyMemory(from: $0) } }
  }

  private var earlierWraps: [String] {
    guard wrappedDEK.utf8.contains(UInt8(ascii: "[")), let object = JSONDocument(ArraySlice(wrappedDEK.utf8)),
      let list = object.members(of: 0, named: Array("earlier".utf8)).first
    else { return [] }
    return object.children(of: list).map { String(decoding: object.text(of: $0), as: UTF8.self) }
  }

  /// The id of the key that it is wrapped under, if it is.
  package var mainKeyID: KeyID? {
    schemeVersion == Self.version && kekKDF == Self.keyDerivation ? Self.id(named: "kid", in: kdfParams) : nil
  }

  package var isUnderPassphrase: Bool {
    keyID == nil ? applicationsCosts != nil : PassphraseKDF.Name(rawValue: kekKDF) != nil
  }

  package func unwrap(using passphrase: Passphrase) throws -> EncryptionKey {
    guard keyID != nil else { return try unwrapApplicationsOwn(using: passphrase) }
    guard let name = PassphraseKDF.Name(rawValue: kekKDF) else { throw CryptoError.wrongWrappingKey }
    guard let costs = try? JSONDecoder().decode(PassphraseKDF.Costs.self, from: Data(kdfParams.utf8)) else {
      throw CryptoError.damagedWrappedKey
    }
    return try OwnerKeyWrapper(PassphraseKDF(name: name, salt: kdfSalt, costs: costs).key(from: passphrase)).unwrap(
      self)
  }

  private static func id(named member: String, in json: String) -> KeyID? {
    guard let object = JSONDocument(ArraySlice(json.utf8)) else { return nil }
    return object.members(of: 0, named: Array(member.utf8)).first.flatMap(object.string).flatMap(KeyID.init(digits:))
  }
}
