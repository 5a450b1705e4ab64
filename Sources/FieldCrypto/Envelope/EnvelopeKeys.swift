import Primitives

/// Ready ciphers for the keys that a field meets. The keyring is asked only when the id or the owner changes.
final class EnvelopeKeys {
  /// The keyring's last answer. "No such key" is remembered too.
  private struct Answer {
    var id: KeyID?
    var owner: OwnerID?
    var cipher: EnvelopeCipher?
  }

  /// Enough for a column that is being rotated, while memory stays flat over any number of owners.
  private static let cipherLimit = 4

  private let keyring: any Keyring
  private var current: Answer?
  private var named: Answer?
  private var ciphers: [EnvelopeCipher] = []

  init(keyring: any Keyring) {
    self.keyring = keyring
  }

  /// The cipher to seal with.
  func currentCipher(owner: OwnerID?) throws -> EnvelopeCipher? {
    if let current, current.owner == owner { return current.cipher }
    let cipher = try find(nil, owner: owner)
    current = Answer(id: nil, owner: owner, cipher: cipher)
    return cipher
  }

  /// Nil if `id` is not one of ours.
  func cipher(_ id: KeyID, owner: OwnerID?) throws -> EnvelopeCipher? {
    if let named, named.id == id, named.owner == owner { return named.cipher }
    let cipher = try find(id, owner: owner)
    named = Answer(id: id, owner: owner, cipher: cipher)
    return cipher
  }

  /// It asks for the current key only once `id` has proven to be ours, since asking may give an owner their first.
  func isCurrent(_ id: KeyID, owner: OwnerID?) throws -> Bool {
    try cipher(id, owner: owner) != nil && currentCipher(owner: owner)?.keyID == id
  }

  /// What to try on an envelope that names no key of ours.
  func candidates(owner: OwnerID?) throws -> [EnvelopeCipher] {
    try keyring.openingKeys(owner: owner).map(cipher)
  }

  func retiredCiphers() throws -> [EnvelopeCipher] { try keyring.retiredKeys.map(cipher) }

  func absence(of label: Envelope.Label, owner: OwnerID?) throws -> KeyAbsence? {
    if case .key(let id) = label {
      try keyring.absence(of: id, owner: owner)
    } else {
      try keyring.absence(of: nil, owner: owner)
    }
  }

  private func find(_ id: KeyID?, owner: OwnerID?) throws -> EnvelopeCipher? {
    try keyring.key(for: .values, id: id, owner: owner).map(cipher)
  }

  private func cipher(for key: EncryptionKey) throws -> EnvelopeCipher {
    if let cipher = ciphers.first(where: { $0.keyID == key.id }) { return cipher }
    let cipher = try EnvelopeCipher(keyID: key.id, aes: recycled(for: key) ?? AESGCM(key: key))
    ciphers.append(cipher)
    return cipher
  }

  /// Makes room, and gives the oldest cipher the new key unless somebody still holds it.
  private func recycled(for key: EncryptionKey) throws -> AESGCM? {
    guard ciphers.count == Self.cipherLimit else { return nil }
    var aes = ciphers.removeFirst().aes
    guard isKnownUniquelyReferenced(&aes) else { return nil }
    try aes.use(key.secret)
    return aes
  }
}

/// A cipher, and the id by which envelopes name its key.
struct EnvelopeCipher {
  let keyID: KeyID
  let aes: AESGCM
}
