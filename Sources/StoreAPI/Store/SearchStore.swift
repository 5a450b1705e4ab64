import FieldCrypto

/// Looks through any table in the order in which it is stored, so that it needs no key and trusts no index.
package protocol SearchStore: AnyObject {
  /// Every table and materialized view that holds rows of its own. It takes no lock. Views that are computed from
  /// `sources` are left out, since a scrub of those computes them again.
  func storedTables(sparingViewsOf sources: [TableName]) throws -> [StoredTable]

  /// Gives `visit` each value that passes its column's sieve, with that column's position, until it returns false.
  func search(_ search: Search, visit: (Int, Value) throws -> Bool) throws

  /// How many rows paging by `key` could miss, as of one instant.
  func countRowsOutOfReach(in table: TableCatalog, by key: WalkKey) throws -> Int
}

package struct StoredTable: Decodable, Sendable {
  package struct Column: Decodable, Sendable {
    package enum Kind: String, Decodable, Sendable {
      /// Text, JSON, or whatever else may hold some.
      case text
      case bytes
      /// An integer or a decimal that is wide enough for an account's number.
      case number
      /// What can hold neither ciphertext nor a copy, such as a boolean or a time.
      case other
    }

    package var name: String
    package var kind: Kind

    package init(name: String, kind: Kind) {
      self.name = name
      self.kind = kind
    }
  }

  package var name: TableName
  /// What a policy would list: the table itself, or the one that it is a partition of.
  package var root: TableName
  package var columns: [Column]
  /// False if a missing privilege or row security hides any of it.
  package var isReadable: Bool
  package var isView = false

  package init(name: TableName, columns: [Column]) {
    self.name = name
    self.columns = columns
    root = name
    isReadable = true
  }
}

package struct Search: Sendable {
  /// Keeps most values from leaving the database. One that meets any of these tests passes.
  package struct Sieve: Sendable {
    package var holding: [String] = []
    /// All of one length.
    package var startingWith: [String] = []
    package var passesBlobs = false
    /// No value of fewer bytes passes.
    package var shortest = 0

    package init(holding: [String] = [], startingWith: [String] = [], passesBlobs: Bool = false) {
      self.holding = holding
      self.startingWith = startingWith
      self.passesBlobs = passesBlobs
    }
  }

  package struct Column: Sendable {
    package var name: String
    package var isBytes: Bool
    /// Nil lets every value pass.
    package var sieve: Sieve?
    /// SQL that its rows must meet.
    package var condition: String?

    package init(name: String, isBytes: Bool, sieve: Sieve? = nil, condition: String? = nil) {
      self.name = name
      self.isBytes = isBytes
      self.sieve = sieve
      self.condition = condition
    }
  }

  /// Of a longer value, a sample holds only the start.
  package static let longestSampledValue = 64 << 10

  package var table: TableName
  package var columns: [Column]
  /// Whether a bounded part will do, taken from all over the table.
  package var isSample = false
  /// False where its partitions and heirs are searched by themselves.
  package var includesPartitions = false
  package var isOfView = false

  package init(table: TableName, columns: [Column], isSample: Bool = false, includesPartitions: Bool = false) {
    self.table = table
    self.columns = columns
    self.isSample = isSample
    self.includesPartitions = includesPartitions
  }

  package init(in table: StoredTable, columns: [Column], isSample: Bool = false) {
    self.init(table: table.name, columns: columns, isSample: isSample)
    isOfView = table.isView
  }
}
