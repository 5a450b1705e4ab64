import FieldCrypto

/// Reads, adds and removes rows of `user_keys`. A walk changes them, as it does any table's.
///
/// A row's cells are those of `OwnerKeyColumns.all`. Each call is atomic, and need not wait for the disk: a log keeps
/// a key ahead of the values that are written after it.
package protocol OwnerKeyStore: AnyObject {
  /// What makes the table, for owners whose columns have these types.
  func creation(ofOwnerKeys name: TableName, ownerTypes: [ColumnType]) -> SchemaChange

  /// Stays the same from page to page while nobody else has written anything. Nil where that cannot be told.
  var foreignWriteMark: Int? { get }

  func ownerKeys(_ query: OwnerKeyQuery, in table: TableCatalog) throws -> [[Value?]]

  /// Nil counts them all.
  func countOwnerKeys(_ query: OwnerKeyQuery?, in table: TableCatalog) throws -> Int

  /// Adds the rows of the owners that have none, and returns those owners as they were stored.
  func addOwnerKeys(_ rows: [[Value]], to table: TableCatalog) throws -> [Value]

  func removeOwnerKeys(_ query: OwnerKeyQuery, from table: TableCatalog) throws
}

extension StateStore {
  /// Throws unless the engine has that capability.
  package func keepingOwnerKeys() throws -> any OwnerKeyStore {
    guard let store = self as? any OwnerKeyStore else {
      throw StoreError(.unusable, "this engine cannot keep owners' keys")
    }
    return store
  }
}

package enum OwnerKeyColumns {
  package static let table = "user_keys"
  package static let all = [
    "user_id", "wrapped_dek", "kek_kdf", "kdf_salt", "kdf_params", "scheme_version", "created_at", "updated_at",
  ]
}

package enum OwnerKeyQuery {
  case owners([String])
  /// The row that holds this key.
  case key(KeyID)
  /// The rows whose wrap has this id anywhere in it.
  case mentioning(KeyID)
  /// The rows that are wrapped under this main key.
  case under(KeyID)
}

extension Value {
  /// An owner's id: the value's text, or a blob's hex.
  package var ownerID: OwnerID { OwnerID(type == .blob ? Hex.string(bytes) : String(decoding: bytes, as: UTF8.self)) }

  /// The value that stands for an owner in a column of this shape.
  package init(ownerID: String, shape: ValueShape) {
    let bytes = shape == .blob ? Hex.decode(ArraySlice(ownerID.utf8)) : nil
    self = bytes.map { Value(.blob, $0[...]) } ?? Value(text: ownerID)
  }
}
