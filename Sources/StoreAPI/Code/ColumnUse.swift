/// What code in the database does with a column, from the mildest to the gravest.
package enum ColumnUse: Comparable, Sendable {
  /// Hands the value on as it is, as into a history table.
  case copy
  /// Asks only whether it is NULL, or whether it has changed. Ciphertext gives the same answer.
  case test
  /// Computes by its value.
  case read
  /// Chooses rows by its value.
  case filter
  case write
}

/// The gravest use that some code makes of each column.
package struct ColumnUses: Sendable {
  /// A column of a new row that a trigger takes as it is from the row that it fires for.
  struct Fill: Equatable {
    var column: String
    var source: String?
  }

  private var uses: [String: ColumnUse] = [:]
  var fills: [Fill] = []

  package init() {}

  /// In the order of the columns' names.
  package var all: [(column: String, use: ColumnUse)] { uses.sorted { $0.key < $1.key }.map { ($0.key, $0.value) } }

  package mutating func add(_ use: ColumnUse, of column: String) { uses[column] = max(use, uses[column] ?? use) }

  package mutating func add(_ use: ColumnUse, of columns: some Sequence<String>) {
    for column in columns { add(use, of: column) }
  }
}
