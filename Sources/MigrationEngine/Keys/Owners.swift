import FieldCrypto
import StoreAPI

/// The seam behind which owners' keys are kept. The engine knows only that a table may name an owner for each row.
package protocol Owners {
  typealias TransformMaker = (any Keyring) throws -> any RowTransform

  init(ledger: Ledger, vault: KeyVault, tables: Tables, reporter: Reporter)

  /// Where the keys are, or will be.
  static func tableName(in catalog: Catalog, state: State) -> TableName
  /// What keeps each owner in these tables from having one key.
  static func blockers(for records: [ProtectedTable], in catalog: Catalog, state: State) -> [Finding]

  /// For each job's store, a transform that has the keys of each batch's owners.
  func keyed(_ transform: @escaping TransformMaker, ownerCell: Int, storesKeys: Bool) throws -> (StoreTurn) throws ->
    any RowTransform

  /// Narrows the vault's scope to one owner, and works out whose credential was given.
  func enterScope(of owner: String, in tables: [ProtectedTable], makesKey: Bool) throws

  /// What a run has to do before it can store a key for these tables' owners.
  func creation(for tables: [ProtectedTable]) throws -> SchemaChange?
  /// Makes or adopts the keys' table if any table has owners.
  func prepare() throws
  /// Stores a key that the scope has made, and names the snapshots in which the main key still opens the owner's values.
  func storeNewKey(snapshots: Snapshots) throws
  /// The same, for a role that cannot reach the state.
  func storeNewKeyUnrecorded() throws

  /// Gives each owner whose key is under an earlier main key a new one, or with `keepsKeys` a new wrap.
  func move(to mainKey: EncryptionKey, keepsKeys: Bool) throws -> Tally
  /// A test of whether an id is that of a key which `release` would remove.
  func releasedKeys() throws -> (KeyID) throws -> Bool
  /// Removes the keys that are under the main key, and their table if it is ours and empty.
  func release() throws

  /// Nil if no table has owners.
  func counts() throws -> Status.Owners?
  /// Says how many owners' rows were passed over.
  func warnOfUnheldKeys(_ counts: OutcomeCounts) throws
}
