import StoreAPI

/// That the database has owners' keys, and where.
package struct OwnerKeysRecord: Recorded, Equatable, Sendable {
  package static let table = StateTable.meta
  /// The names that are stored.
  private enum CodingKeys: String, CodingKey {
    case name, isAdopted, erasing, hasUntrackedValues
    case needsScrub = "owesScrub"
  }

  static let name = "owner_keys"
  package var recordName: String { Self.name }

  package var name: TableName
  /// Whether the application had the table first.
  package var isAdopted: Bool
  /// Whether a wrap that was replaced or destroyed may still be in the database's files.
  package var needsScrub = false
  /// The owner whose erasure that scrub would complete.
  package var erasing: String?
  /// Whether a rollback has stopped tracking values that may need the keys.
  var hasUntrackedValues = false

  package init(name: TableName, isAdopted: Bool) {
    self.name = name
    self.isAdopted = isAdopted
  }
}
