import FieldCrypto
import StoreAPI

/// The data key that the database's values are sealed under. It holds nothing that is not wrapped.
package struct KeyRecord: Recorded, Equatable, Sendable {
  package static let table = StateTable.meta

  static let name = "key"
  package var recordName: String { Self.name }

  package var id: KeyID
  package var since: String
  /// How many values we have sealed under it.
  package var seals = 0
  /// The key of the blind indexes, wrapped under the data key so that it outlives it.
  private var wrappedLookupKey: String
  /// Nil in format 1, whose state has no seal.
  package private(set) var lookupKeyID: KeyID?
  /// The keys that rotations have replaced, oldest first.
  package var earlier: [EarlierKey] = []
  /// Whether a rollback has stopped tracking something that may still be under it.
  package var hasUntrackedValues = false

  /// For a database's first key.
  init(_ key: EncryptionKey) throws {
    try self.init(key, lookup: KeySet(current: key).lookupKey())
  }

  private init(_ key: EncryptionKey, lookup: EncryptionKey) throws {
    id = key.id
    since = Date().timestamp
    lookupKeyID = lookup.id
    wrappedLookupKey = try key.wrap(lookup, context: Self.lookupContext(isSealed: true))
  }

  /// Whether the state must have a seal.
  var isSealed: Bool { lookupKeyID != nil }

  mutating func markSealed(under key: EncryptionKey) throws {
    if isSealed { return }
    let sealed = try KeyRecord(key, lookup: lookupKey(under: key))
    lookupKeyID = sealed.lookupKeyID
    wrappedLookupKey = sealed.wrappedLookupKey
  }

  func lookupKey(under key: EncryptionKey) throws -> EncryptionKey {
    try key.unwrap(wrappedLookupKey, context: Self.lookupContext(isSealed: isSealed))
  }

  private static func lookupContext(isSealed: Bool) -> String { isSealed ? "lookup 2" : "lookup" }

  package var allIDs: [KeyID] { [id] + earlier.map(\.id) }

  package var isRotating: Bool { earlier.contains { $0.retiredAt == nil } }
}

package struct EarlierKey: Equatable, Codable, Sendable {
  package var id: KeyID
  package var since: String
  /// When a validation found no value under it. Until then it opens values.
  package var retiredAt: String?
  /// Under the current key, for as long as values or a snapshot need it. A new key is never wrapped under an old one.
  package var wrapped: String?

  static let context = "earlier key"
}

extension KeyRecord {
  /// The keys that the record holds, given its own.
  package func keys(under key: EncryptionKey) throws -> KeySet {
    var opening = [EncryptionKey]()
    var retired = [KeyID: EncryptionKey?]()
    for record in earlier {
      let old = try earlierKey(record.id, under: key)
      if record.retiredAt == nil, let old { opening.append(old) } else { retired[record.id] = .some(old) }
    }
    return KeySet(
      current: key, earlier: opening, retired: retired,
      lookup: try lookupKey(under: key))
  }

  /// An earlier key, if the record still holds it.
  package func earlierKey(_ id: KeyID, under key: EncryptionKey) throws -> EncryptionKey? {
    try earlier.first { $0.id == id }?.wrapped.map { try key.unwrap($0, context: EarlierKey.context) }
  }

  /// Those that open under `key`, which need not be the recorded one.
  package func earlierKeys(under key: EncryptionKey) -> [EncryptionKey] {
    earlier.compactMap { try? earlierKey($0.id, under: key) }
  }

  /// The record once `new` has taken the place of this one's key, `old`.
  func replacing(_ old: EncryptionKey, with new: EncryptionKey) throws -> KeyRecord {
    func moved(_ wrapped: String, _ context: String) throws -> String {
      try new.wrap(old.unwrap(wrapped, context: context), context: context)
    }
    var others = earlier.filter { $0.id != new.id }
    for index in others.indices {
      others[index].wrapped = try others[index].wrapped.map { try moved($0, EarlierKey.context) }
    }
    others.append(EarlierKey(id: id, since: since, wrapped: try new.wrap(old, context: EarlierKey.context)))
    var record = try KeyRecord(new, lookup: lookupKey(under: old))
    record.earlier = others
    record.hasUntrackedValues = hasUntrackedValues
    return record
  }
}

extension State {
  /// The migrations whose snapshot is under a key.
  func snapshots(under id: KeyID) -> [Int] {
    migrations.filter { $0.snapshot.status == .ready && $0.snapshot.keyID == id }.map(\.id)
  }

  /// Lets go of the retired keys that no snapshot needs. With slots they stay, since the operator may have no other copy.
  package mutating func dropUnneededKeys() {
    guard slots.isEmpty else { return }
    for (index, old) in (key?.earlier ?? []).enumerated() where old.retiredAt != nil && snapshots(under: old.id).isEmpty
    {
      key?.earlier[index].wrapped = nil
    }
  }
}
