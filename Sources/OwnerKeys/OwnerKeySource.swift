import FieldCrypto
import MigrationEngine
import StoreAPI

/// What one job needs to get at owners' keys: the table, and the main keys that they are wrapped under.
final class OwnerKeySource {
  /// About 4 MB. A full cache keeps what it has, which serves owners in any order as well as any other choice.
  private static let cacheLimit = 8192

  let main: any Keyring
  /// Nil until a run has made it.
  let table: OwnerKeyTable?
  let access: OwnerAccess?
  private let store: any Store
  private let hasState: Bool
  private let current: OwnerKeyWrapper?
  private let wrappers: [KeyID: OwnerKeyWrapper]
  /// By owner. An entry counts only while its row has the same wrap.
  private var unwrapped: [OwnerID: (wrap: String, key: EncryptionKey)] = [:]

  init(main: any Keyring, table: TableCatalog?, access: OwnerAccess?, store: any Store) throws {
    self.main = main
    self.access = access
    self.store = store
    self.table = try table.map { try OwnerKeyTable($0, in: store) }
    hasState = try store.hasState() && store.mayReadState()
    let keys = try main.openingKeys(owner: nil)
    wrappers = Dictionary(try keys.map { ($0.id, try OwnerKeyWrapper($0)) }) { first, _ in first }
    current = try keys.first.map(OwnerKeyWrapper.init)
  }

  var hasMainKey: Bool { current != nil }

  func wrap(_ key: EncryptionKey, for owner: OwnerID) throws -> WrappedOwnerKey {
    guard let current else { throw CryptoError.missingKey(.values) }
    return try current.wrap(key, for: owner.description)
  }

  /// Nil unless it is under one of our main keys.
  func unwrap(_ row: WrappedOwnerKey) throws -> EncryptionKey? {
    if let known = unwrapped[row.ownerID], known.wrap == row.wrappedDEK { return known.key }
    guard let key = try row.mainKeyID.flatMap({ wrappers[$0] })?.unwrap(row) else { return nil }
    if unwrapped.count < Self.cacheLimit { unwrapped[row.ownerID] = (row.wrappedDEK, key) }
    return key
  }

  func isErased(_ id: KeyID) throws -> Bool { try hasState && store.hasRecord(named: id.description, in: .erasures) }
}
