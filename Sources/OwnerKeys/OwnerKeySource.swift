import FieldCrypto
import MigrationEngine
import StoreAPI

/// What one job needs to get at owners' keys: the table, the main keys that they are wrapped under, and those that it
/// has unwrapped already.
final class OwnerKeySource {
  /// Nothing has been seen to change `user_keys` within one of these, and it lasts a second at most.
  private struct Period: Equatable {
    var start = ContinuousClock.now
    var foreignWriteMark: Int?
  }

  private struct Unwrapped {
    var wrap: String
    var key: EncryptionKey
    /// When its row was last found to have that wrap.
    var period: Period
  }

  /// About 4 MB. A full cache keeps what it has, which serves owners in any order as well as any other choice.
  private static let cacheLimit = 8192

  let main: any Keyring
  let access: OwnerAccess?
  /// Nil until a run has made it.
  private let table: OwnerKeyTable?
  private let turn: StoreTurn
  private let hasState: Bool
  /// The current one comes first.
  private let wrappers: [(id: KeyID, wrapper: OwnerKeyWrapper)]
  private var unwrapped: [OwnerID: Unwrapped] = [:]
  private var period = Period()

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
    let known = unwrapped.removeValue(forKey: row.ownerID)
    var key = known?.wrap == row.wrappedDEK ? known?.key : nil
    if key == nil, let id = row.mainKeyID { key = try wrappers.first { $0.id == id }?.wrapper.unwrap(row) }
    if let key, unwrapped.count < Self.cacheLimit {
      unwrapped[row.ownerID] = Unwrapped(wrap: row.wrappedDEK, key: key, period: period)
    }
    return key
  }

  /// The keys that a batch can start on without asking the store. Before anything is written under them, `confirm`.
  func recentKeys(of owners: Set<OwnerID>, forWriting: Bool) -> [OwnerID: EncryptionKey] {
    let mark = forWriting ? table?.foreignWriteMark : nil
    if mark != period.foreignWriteMark || period.start.duration(to: .now) > .seconds(1) {
      period = Period(foreignWriteMark: mark)
    }
    // Where every write needs a look at the rows anyway, it comes after the sealing.
    let isConfirmedLater = forWriting && mark == nil
    var keys: [OwnerID: EncryptionKey] = Dictionary(minimumCapacity: owners.count)
    for owner in owners {
      if let known = unwrapped[owner], isConfirmedLater || known.period == period { keys[owner] = known.key }
    }
    return isConfirmedLater && keys.count < owners.count ? [:] : keys
  }

  /// Throws a conflict, which has the batch done again, if a key has been erased or replaced since it was unwrapped.
  func confirm(_ owners: some Collection<OwnerID>) throws {
    guard period.foreignWriteMark == nil else { return }
    let rows = try rows(of: owners)
    let outdated = owners.filter { rows[$0] == nil || rows[$0]?.wrappedDEK != unwrapped[$0]?.wrap }
    guard !outdated.isEmpty else { return }
    for owner in outdated { unwrapped[owner] = nil }
    throw StoreError(.conflict, "somebody else keeps changing the keys of a batch's owners")
  }

  func isErased(_ id: KeyID) throws -> Bool {
    try turn.wait()
    return try hasState && turn.store.hasRecord(named: id.description, in: .erasures)
  }
}
