import FieldCrypto
import MigrationEngine

/// What the tables of one import share.
struct ImportContext {
  let tables: Tables
  let vault: KeyVault
  let keys: ImportKeys
  let keyring: ExportKeyring
  /// Whether the database has a main key, or takes one on.
  let hasMainKey: Bool
  /// The database's keys, if its main key is at hand.
  let ownKeyring: (any Keyring)?
  /// Nil if no table has owners.
  let intake: OwnerKeyIntake?
  /// Whose file it is, if it is an owner's.
  let owner: OwnerID?
  let isSameEngine: Bool
}
