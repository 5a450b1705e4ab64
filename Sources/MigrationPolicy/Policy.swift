/// Which fields of which tables to protect.
package struct Policy: Equatable, Sendable {
  package static let defaultBatchSize = 100
  package static let batchSizes = 1...100_000
  package static let blockedMark = "Blocked: "

  /// Where the database is, as written; `DatabaseSetting.resolve` expands it when it is needed.
  package var database: DatabaseSetting?
  package var batchSize: Int
  /// The tables that have a field to encrypt, with those fields alone.
  package var tables: [TablePolicy] = []
  /// The other fields that were listed.
  package var reviewed: [ReviewedField] = []
  /// Set in place of tables.
  package var preferences: PreferencesPolicy?
  /// The comments that name a column as one that cannot be encrypted, each from its `blockedMark` on.
  package var blockedNotes: Set<String> = []

  package init(
    database: DatabaseSetting? = nil, batchSize: Int = Policy.defaultBatchSize,
    encrypt threshold: Sensitivity.Threshold = .medium, tables listed: [TablePolicy]
  ) {
    self.database = database
    self.batchSize = batchSize
    for var table in listed {
      reviewed += table.fields.filter { !threshold.includes($0.sensitivity) }.map {
        ReviewedField(table: table.name, name: $0.name, sensitivity: $0.sensitivity)
      }
      table.fields.removeAll { !threshold.includes($0.sensitivity) }
      if !table.fields.isEmpty { tables.append(table) }
    }
  }

  /// White space may follow the note, and after that a remark that starts with `#`.
  package func hasBlockedNote(_ note: String) -> Bool {
    blockedNotes.contains {
      let rest = $0.dropFirst(note.count)
      return $0.hasPrefix(note) && rest.first != "#" && (rest.first { !$0.isWhitespace } ?? "#") == "#"
    }
  }
}
