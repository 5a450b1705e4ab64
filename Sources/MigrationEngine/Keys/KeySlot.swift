import FieldCrypto
import LibraryFormats
import Primitives
import StoreAPI
import Wording

/// One way to the data key: a passphrase or a recovery code.
///
/// The secret opens a private key, and the data key is wrapped for the public one. So a rotation can put a new data key
/// into a slot without its secret, and nothing that the old data key opens leads to the new one.
/// Since anyone can wrap a key for a public one, the secret also vouches for the key that it was first given.
package struct KeySlot: Recorded, Equatable, Sendable {
  package enum Kind: String, Codable, Sendable {
    case passphrase, recovery
    /// The record cannot be read.
    case unknown

    package var noun: String { self == .recovery ? "recovery code" : rawValue }
  }

  package static let table = StateTable.keys
  private static let voucherLabel = "migrator slot voucher"
  private static let dataKeyContext = "slot data key"
  private static let agreementLabel = "migrator slot"
  private static let macLabel = "migrator slot mac"

  package var recordName: String { id }

  package private(set) var id: String
  package private(set) var kind: Kind
  package private(set) var label: String?
  package private(set) var createdAt = ""
  package private(set) var kdf: PassphraseKDF?
  private var publicKey = ""
  private var wrappedPrivateKey = ""
  /// Shows that a holder of the secret has had a certain data key. Nil in format 1.
  private var voucher: String?
  /// Shows that a holder of the data key made the members above.
  private var mac = ""
  private var ephemeralKey = ""
  private var wrappedKey = ""
  /// Needs no key, and so tells damage from a wrong secret.
  private var checksum = ""

  /// With a fresh salt and a fresh key pair. Give the `id` of a slot that it replaces.
  package init(
    _ kind: Kind, id: String? = nil, label: String?, secret: Passphrase, kdf name: PassphraseKDF.Name,
    holding key: EncryptionKey
  ) throws {
    let pair = try KeyPair()
    let kdf = try PassphraseKDF(name)
    self.id = try id ?? Hex.string(RandomBytes.draw(4))
    self.kind = kind
    self.label = label
    self.kdf = kdf
    createdAt = Date().timestamp
    publicKey = Hex.string(try pair.publicKey())
    try vouch(for: key, by: kdf.key(from: secret), holding: pair)
  }

  /// A record that cannot be read becomes a damaged slot, so that it shuts no other way in.
  init(orDamaged record: StateRecord) {
    if let slot = try? KeySlot(record), slot.id == record.name {
      self = slot
    } else {
      id = record.name
      kind = .unknown
    }
  }

  package func isIntact() throws -> Bool { try checksum == currentChecksum() }

  /// Whether it is intact, and a holder of `key` made it.
  package func isAuthentic(under key: EncryptionKey) throws -> Bool {
    try isIntact() && key.derived(Self.macLabel).isCode(mac, of: Self.message(authenticatedMembers))
  }

  /// Nil if `secret` is not this slot's. A damaged slot is tried all the same, since the damage may have spared what
  /// matters, and throws if it does not open.
  package func open(with secret: Passphrase) throws -> Opening? {
    do {
      guard let wrappingKey = try kdf?.key(from: secret) else { throw CryptoError.damagedWrappedKey }
      let pair = try KeyPair(unwrapping: wrappedPrivateKey, under: wrappingKey, context: privateKeyContext)
      let ephemeral = try Self.bytes(of: ephemeralKey)
      let key = try pair.sharedKey(with: ephemeral, salt: ephemeral + pair.publicKey(), label: Self.agreementLabel)
        .unwrap(wrappedKey, context: Self.dataKeyContext)
      return Opening(key: key, slot: self, wrappingKey: wrappingKey, pair: pair)
    } catch CryptoError.wrongWrappingKey {
      guard try isIntact() else { throw CryptoError.damagedWrappedKey }
      return nil
    }
  }

  /// The same way in, leading to `new`. A slot that no holder of `old` made is refused: it may have been planted.
  package func resealed(from old: EncryptionKey, to new: EncryptionKey) throws -> KeySlot {
    guard try isAuthentic(under: old) else {
      throw MigrationError(
        .failed, "the key slot \(id) \(try isIntact() ? "was not made with this database's key" : "is damaged")",
        hint: "remove it with `\(command: .keysRemove) \(id)`, then repeat the command")
    }
    var slot = self
    try slot.seal(new)
    return slot
  }

  /// The wrap says whether there is a voucher, so that nobody without the secret can take one away.
  private var privateKeyContext: String { voucher == nil ? "slot private key" : "slot private key 2" }

  var hasVoucher: Bool { voucher != nil }

  func vouches(for key: EncryptionKey, by wrappingKey: EncryptionKey) throws -> Bool {
    try wrappingKey.derived(Self.voucherLabel).isCode(voucher ?? "", of: Self.fingerprint(of: key))
  }

  mutating func vouch(for key: EncryptionKey, by wrappingKey: EncryptionKey, holding pair: KeyPair) throws {
    voucher = try wrappingKey.derived(Self.voucherLabel).code(of: Self.fingerprint(of: key))
    wrappedPrivateKey = try pair.wrapped(under: wrappingKey, context: privateKeyContext)
    try seal(key)
  }

  /// A key's id is too short to stand for it against someone who searches for another.
  private static func fingerprint(of key: EncryptionKey) throws -> [UInt8] {
    Array(try key.derived(voucherLabel).code(of: []).utf8)
  }

  private mutating func seal(_ key: EncryptionKey) throws {
    let pair = try KeyPair()
    let ephemeral = try pair.publicKey()
    let recipient = try Self.bytes(of: publicKey)
    ephemeralKey = Hex.string(ephemeral)
    wrappedKey = try pair.sharedKey(with: recipient, salt: ephemeral + recipient, label: Self.agreementLabel)
      .wrap(key, context: Self.dataKeyContext)
    mac = try key.derived(Self.macLabel).code(of: Self.message(authenticatedMembers))
    checksum = try currentChecksum()
  }

  private var authenticatedMembers: [String?] {
    let costs = [kdf?.costs.memoryKiB, kdf?.costs.passes, kdf?.costs.lanes, kdf?.costs.rounds]
    return [id, kind.rawValue, label, createdAt, kdf?.name.rawValue, kdf?.salt] + costs.map { $0?.description }
      + [publicKey, wrappedPrivateKey] + (voucher == nil ? [] : [voucher])
  }

  private func currentChecksum() throws -> String {
    Hex.string(try Digest.hash(Self.message(authenticatedMembers + [mac, ephemeralKey, wrappedKey])[...]).prefix(8))
  }

  private static func message(_ members: [String?]) -> [UInt8] {
    Array(members.map { $0 ?? "" }.joined(separator: "\0").utf8)
  }

  private static func bytes(of hex: String) throws -> [UInt8] {
    guard let bytes = Hex.decode(Array(hex.utf8)[...]) else { throw CryptoError.damagedWrappedKey }
    return bytes
  }
}
