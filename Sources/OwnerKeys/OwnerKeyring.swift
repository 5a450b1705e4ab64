import FieldCrypto
import StoreAPI

/// The keys of one batch's owners. It asks the database, so it serves one job, and lives no longer than the batch: a key
/// that it has made is worth nothing if its row is rolled back.
final class OwnerKeyring: Keyring, @unchecked Sendable {
  private enum Entry {
    case held(EncryptionKey)
    case absent(KeyAbsence)

    var key: EncryptionKey? { if case .held(let key) = self { key } else { nil } }
    var absence: KeyAbsence? { if case .absent(let absence) = self { absence } else { nil } }
  }

  private let source: OwnerKeySource
  private let rows: [OwnerID: WrappedOwnerKey]
  private var byOwner: [OwnerID: Entry]
  /// Each field of a row asks for the same owner, several times.
  private var last: (owner: OwnerID, entry: Entry)?
  private var byID: [KeyID: Entry?] = [:]
  private var made: [OwnerID: EncryptionKey] = [:]

  /// It reads the rows of the owners whose keys are not `known`.
  init(owners: Set<OwnerID>, known: [OwnerID: EncryptionKey], source: OwnerKeySource) throws {
    self.source = source
    byOwner = known.mapValues(Entry.held)
    rows = try source.rows(of: known.count == owners.count ? [] : owners.filter { known[$0] == nil })
  }

  func key(for purpose: KeyPurpose, id: KeyID?, owner: OwnerID?) throws -> EncryptionKey? {
    guard purpose == .values else { return try source.main.key(for: purpose, id: id, owner: nil) }
    if let id { return try entry(of: id, near: owner)?.key?.member(id) }
    guard let owner else { return nil }
    if let entry = try entry(of: owner) { return entry.key }
    let key = try EncryptionKey.generate()
    made[owner] = key
    byOwner[owner] = .held(key)
    return key
  }

  func openingKeys(owner: OwnerID?) throws -> [EncryptionKey] {
    try owner.flatMap(entry)?.key.map { [$0] + $0.earlier } ?? []
  }

  func absence(of id: KeyID?, owner: OwnerID?) throws -> KeyAbsence? {
    if let id, let entry = try entry(of: id, near: owner) { return entry.absence }
    // A row in another scheme does not say which key it holds.
    guard let owner, id == nil || rows[owner]?.keyID == nil else { return nil }
    return try entry(of: owner)?.absence
  }

  /// Must return before a value that is sealed under a new key is written.
  func storeNewKeys() throws {
    guard !made.isEmpty else { return }
    guard let table = try source.keyTable() else { throw CryptoError.missingKey(.values) }
    guard try table.add(made.map { try source.wrap($1, for: $0) }) else {
      throw StoreError(.conflict, "somebody else keeps adding keys to \(table.catalog.name) for the same owners")
    }
  }

  /// Nil for an owner who can be given a key.
  private func entry(of owner: OwnerID) throws -> Entry? {
    if let last, last.owner == owner { return last.entry }
    if let entry = byOwner[owner] {
      last = (owner, entry)
      return entry
    }
    if let access = source.access, OwnerID(access.owner) == owner, let key = access.key { return .held(key) }
    let entry = try rows[owner].map(open) ?? (source.hasMainKey ? nil : .absent(.locked))
    byOwner[owner] = entry
    return entry
  }

  /// The row's own owner usually has the key. If not, the row has changed hands.
  private func entry(of id: KeyID, near owner: OwnerID?) throws -> Entry? {
    if let owner, let own = try entry(of: owner) {
      let holdsIt = own.key.map { $0.member(id) != nil } ?? rows[owner]?.allKeyIDs.contains(id)
      if holdsIt == true { return own }
    }
    if let known = byID[id] { return known }
    // A value under a main key is out of place here, and is moved as one that has changed hands is.
    if let key = try source.main.key(for: .values, id: id, owner: nil) { return .held(key) }
    if let absence = try source.main.absence(of: id, owner: nil) { return .absent(absence) }
    let entry = try source.isErased(id) ? .absent(.forgotten) : source.keyTable()?.row(holding: id).map(open)
    byID[id] = .some(entry)
    return entry
  }

  private func open(_ row: WrappedOwnerKey) throws -> Entry {
    do {
      if let key = try source.unwrap(row) { return .held(key) }
      return .absent(try row.mainKeyID.flatMap { try source.main.absence(of: $0, owner: nil) } ?? .locked)
    } catch CryptoError.damagedWrappedKey {
      return .absent(.damaged)
    }
  }
}
