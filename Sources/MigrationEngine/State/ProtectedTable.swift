import StoreAPI

/// A table that we have encrypted, or begun to: all that `verify` and `rollback` need, with no policy at hand.
package struct ProtectedTable: Recorded, Equatable, Sendable {
  /// The names that are stored.
  private enum CodingKeys: String, CodingKey {
    case id, name, key, ownerColumn, versionColumn, isGuarded, fields, edits, validation, scrub, formerNames
    case uniqueIndexes
    case progress = "owed"
  }

  package static let table = StateTable.tables
  package var recordName: String { String(id) }

  /// Outlives a rename.
  package var id: Int
  package var name: TableName
  package var key: [String]
  /// `key_per`: the column that says whose key protects a row.
  package var ownerColumn: String?
  package var versionColumn: String?
  package var isGuarded = false
  package var fields: [ProtectedField] = []
  /// What we did to its schema and have not undone, oldest first.
  package var edits: [SchemaEdit] = []
  package var progress = TableProgress()
  package var validation: Validation?
  package var scrub: Scrub?
  /// What it was called before, any of which `renamed_from` may give.
  package var formerNames: [TableName]?
  /// The unique indexes that have moved to blind indexes, whoever built them.
  package var uniqueIndexes: [BlindIndexShape]?

  /// The last time that a run read every value back.
  package struct Validation: Equatable, Codable, Sendable {
    package var time: String
    package var rows: Int
    package var fields: [String: OutcomeCounts]
  }

  package struct Scrub: Equatable, Codable, Sendable {
    package var time: String
    /// What it could not clean.
    package var shortfalls: [String]
  }

  package init(id: Int, name: TableName, key: [String], ownerColumn: String? = nil) {
    self.id = id
    self.name = name
    self.key = key
    self.ownerColumn = ownerColumn
  }

  package var hasOwners: Bool { ownerColumn != nil }

  package var isRollingBack: Bool { fields.contains(where: \.isRollingBack) }

  /// The fields that the last policy listed.
  package var listedFields: [ProtectedField] { fields.filter(\.isListed) }

  /// The columns whose values we rewrite, which therefore cannot be paged by.
  package var rewrittenColumns: Set<String> { Set(fields.flatMap(\.columns) + [versionColumn].compactMap(\.self)) }

  package mutating func updateFields(_ change: (inout ProtectedField) -> Void) {
    for index in fields.indices { change(&fields[index]) }
  }
}
