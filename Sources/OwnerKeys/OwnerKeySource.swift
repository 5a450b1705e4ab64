import FieldCrypto
import MigrationEngine
import StoreAPI

/// What one job needs to get at owners' keys: the table, the main keys that they are wrapped under, and those that it
/// has unwrapped already.
final class OwnerKeySource {
  let main: any Keyring
  let access: OwnerAccess?
  /// Nil until a run has made it.
  private let table: OwnerKeyTable?
  private let turn: StoreTurn
  private let hasState: Bool
  /// The current one comes first.
  private let wrappers: [(id: KeyID, wrapper: OwnerKeyWrapper)]
  private var cache = OwnerKeyCache()

  init(main: any Keyring, table: TableCatalog?, access: OwnerAccess?, turn: StoreTurn) throws {
    self.main = main
    self.access = access
    self.turn = turn
    self.table = try table.map { try OwnerKeyTable($0, in: turn.store) }
    hasState = try turn.store.hasState() && turn.store.mayReadState()
    wrappers = try main.openingKeys(owner: nil).map { ($0.id, try OwnerKeyWrapper($0)) }
  }

  var hasMainKey: Bool { !wrappers.isEmpty }

  /// Waits for the store.
  func keyTable() throws -> OwnerKeyTable? {
    try turn.wait()
    return table
  }

  func rows(of owners: some Collection<OwnerID>) throws -> [OwnerID: WrappedOwnerKey] {
    let found = owners.isEmpty ? [] : try keyTable()?.rows(.owners(owners.map(\.description))) ?? []
    return Dictionary(found.map { ($0.ownerID, $0) }) { first, _ in first }
  }

  func wrap(_ key: EncryptionKey, for owner: OwnerID) throws -> WrappedOwnerKey {
    guard let current = wrappers.first else { throw CryptoError.missingKey(.values) }
    return try current.wrapper.wrap(key, for: owner.description)
  }

  /// Nil unless it is under one of our main keys.
  func unwrap(_ row: WrappedOwnerKey) throws -> EncryptionKey? {
    try cache.key(in: row) { try wrappers.first { $0.id == row.mainKeyID }?.wrapper.unwrap(row) }
  }

  /// The keys that a batch can start on without asking the store. Before anything is written under them, `confirm`.
  func recentKeys(of owners: Set<OwnerID>, forWriting: Bool) -> [OwnerID: EncryptionKey] {
    let mark = forWriting ? table?.foreignWriteMark : nil
    cache.age(foreignWriteMark: mark)
    // Where every write needs a look at the rows anyway, it comes after the sealing.
    let isConfirmedLater = forWriting && mark == nil
    var keys: [OwnerID: EncryptionKey] = Dictionary(minimumCapacity: owners.count)
    for owner in owners { keys[owner] = cache.key(of: owner, ifSeenInThisPeriod: !isConfirmedLater) }
    return isConfirmedLater && keys.count < owners.count ? [:] : keys
  }

  /// Throws a conflict, which has the batch done again, if a key has been erased or replaced since it was unwrapped.
  func confirm(_ keys: [OwnerID: EncryptionKey]) throws {
    guard cache.foreignWriteMark == nil else { return }
    let rows = try rows(of: keys.keys)
    // The batch itself may have met a newer key, and put that one in the cache.
    let outdated = keys.filter { owner, key in rows[owner].map { cache.matches($0) && $0.keyID == key.id } != true }
      .keys
    guard !outdated.isEmpty else { return }
    for owner in outdated { cache.forget(owner) }
    throw StoreError(.conflict, "somebody else keeps changing the keys of a batch's owners")
  }

  func isErased(_ id: KeyID) throws -> Bool {
    try turn.wait()
    return try hasState && turn.store.hasRecord(named: id.description, in: .erasures)
  }
}
