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
  /// Such a key, as SQLite's rowid, may change between runs, so nothing may be saved, bound or repaired by it.
  package var isImplicit: Bool
  /// A row gets another whenever it is written. A walk that writes may so meet a row twice, which does no harm; one that
  /// only reads needs the table to stand still.
  package private(set) var isMoving = false
  /// It holds a field's values, so no message may show it.
  package private(set) var isSecret = false

  /// Whether neighbours by this key may lie anywhere in a table that the store can also walk in storage order.
  package var isScattered = false

  package init(_ columns: [Column], isImplicit: Bool = false) {
    self.columns = columns
    self.isImplicit = isImplicit
  }

  package var names: [String] { columns.map(\.name) }

  /// Where a row lies in the table's files.
  package static func position(_ names: [String]) -> WalkKey {
    var key = WalkKey(names.map { Column(name: $0) }, isImplicit: true)
    key.isMoving = true
    return key
  }

  /// The same key, for a table that has no other, though some of its columns are being rewritten.
  fileprivate var rewritten: WalkKey {
    var key = WalkKey(columns, isImplicit: true)
    key.isMoving = true
    key.isSecret = true
    return key
  }
}

extension TableCatalog {
  /// The key to page by: `preferred` while it still identifies every row, else the best one that avoids `excluded`.
  package func walkKey(preferring preferred: [String], avoiding excluded: Set<String>) -> WalkKey? {
    let usable = keys.filter { excluded.isDisjoint(with: $0.names) }
    return usable.first { Set($0.names) == Set(preferred) && !$0.isMoving } ?? usable.first
      ?? (mayPageByFields ? keys.first?.rewritten : nil)
  }

  /// The key with exactly these columns, in any order.
  package func key(on names: [String]) -> WalkKey? { keys.first { Set($0.names) == Set(names) } }
}
