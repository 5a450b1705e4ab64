/// The columns of a table that one walk reads, in the order of a batch's cells: key, columns, conditions.
package struct RowSelection: Sendable {
  package struct Column: Sendable {
    package var name: String
    /// The type whose values a widened column holds as text.
    package var originalType: ColumnType?
    package var isWritable: Bool

    package init(name: String, originalType: ColumnType? = nil, isWritable: Bool) {
      self.name = name
      self.originalType = originalType
      self.isWritable = isWritable
    }
  }

  package var table: TableCatalog
  package var key: WalkKey
  package var columns: [Column] = []
  /// SQL conditions. Each one's cell is NULL unless the row meets it.
  package var conditions: [String] = []
  /// Leaves out every other owner's rows.
  package var owner: (column: String, id: String)?
  /// Leaves out the rows that do not meet this SQL condition.
  package var filter: String?
  /// Leaves out every row but the one with this key.
  package var row: RowKey?
  /// Whether to take every id that the column's type or collation finds equal, as 7 is to `007`. Those are other owners.
  package var matchesOwnerLoosely = false
  /// Whether pages and ranges go by where rows lie, and not by the key. A VACUUM may move rows behind such a walk.
  package var isInStorageOrder = false
  /// Whether edits are made from more than the rows, as from their owners' keys.
  package var restsOnOtherTables = false
  /// Whether edits hold plaintext, which must then travel where the server does not log it.
  package var writesPlaintext = false

  package init(table: TableCatalog, key: WalkKey, columns: [Column] = [], writesPlaintext: Bool = false) {
    self.table = table
    self.key = key
    self.columns = columns
    self.writesPlaintext = writesPlaintext
  }

  package var isNarrowed: Bool { owner != nil || filter != nil || row != nil }

  package var width: Int { key.columns.count + columns.count + conditions.count }
}

/// The keys greater than `after`, up to and including `through`. Nil is no bound.
package struct KeyRange: Equatable, Codable, Sendable {
  package var after: RowKey?
  package var through: RowKey?

  package init(after: RowKey? = nil, through: RowKey? = nil) {
    self.after = after
    self.through = through
  }
}

/// One request for rows, in key order.
package struct Page: Equatable, Sendable {
  /// A page ends with the row that takes it past this size, so that large values cannot exhaust memory.
  package static let byteLimit = 2 << 20

  package var range: KeyRange
  package var limit: Int
  /// Whether to lock the rows before reading them, after a write without locks has met a conflict.
  package var locksRows = false

  package init(range: KeyRange, limit: Int, locksRows: Bool = false) {
    self.range = range
    self.limit = limit
    self.locksRows = locksRows
  }
}

/// Reads and writes the rows of one selection.
///
/// A write is in steps, so that the next one can be made ready while a server is still busy with this one.
package protocol RowAccess: AnyObject {
  /// Among how many transactions a page's writes are shared out. A page is that many batches long.
  var spread: Int { get }
  func lastKey() throws -> RowKey?
  /// From the table itself, and no index.
  func count() throws -> Int

  /// The key `offset` rows into `range`.
  func key(atOffset offset: Int, in range: KeyRange) throws -> RowKey?

  func read(_ page: Page, into batch: RowBatch) throws

  /// Makes the write of the batch that was last read ready. It sends nothing, and an earlier write may be under way.
  func stage(_ batch: RowBatch, checkpoint: StateRecord?) throws

  /// Starts one transaction that writes the staged edits and checkpoint, with no trigger fired and no newer write
  /// overwritten. `next` is the page that will most likely be read next. Returns true if it has committed.
  func submit(next: Page?) throws -> Bool

  /// Waits for the outcome of the last `submit`.
  func settle() throws

  /// Gives up whatever a `read` has locked.
  func release()

  /// Removes what the writes needed.
  func close()
}

extension RowAccess {
  package var spread: Int { 1 }
}
