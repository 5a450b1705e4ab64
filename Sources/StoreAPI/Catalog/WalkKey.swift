/// Columns whose values are unique together and never NULL.
package struct WalkKey: Equatable, Sendable {
  package struct Column: Equatable, Sendable {
    package var name: String
    /// The collation under which the key is unique, where it may differ from the column's.
    package var collation: String?

    package init(name: String, collation: String? = nil) {
      self.name = name
      self.collation = collation
    }
  }

  package var columns: [Column]
  /// SQLite's implicit rowid may change between runs, so nothing may be saved, bound or repaired by it.
  package var isImplicit: Bool

  package init(_ columns: [Column], isImplicit: Bool = false) {
    self.columns = columns
    self.isImplicit = isImplicit
  }

  package var names: [String] { columns.map(\.name) }
}

extension TableCatalog {
  /// The key to page by: `preferred` while it still identifies every row, else the best one that avoids `excluded`.
  package func walkKey(preferring preferred: [String], avoiding excluded: Set<String>) -> WalkKey? {
    key(on: preferred) ?? keys.first { excluded.isDisjoint(with: $0.names) }
  }

  /// The key with exactly these columns, in any order.
  package func key(on names: [String]) -> WalkKey? { keys.first { Set($0.names) == Set(names) } }
}
