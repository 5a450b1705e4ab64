/// Removes the plaintext that updates leave behind in the database's files.
package protocol ScrubStore: AnyObject {
  /// `wait` pauses between attempts, and throws once patience has run out.
  func scrub(_ request: ScrubRequest, wait: (String) throws -> Void) throws -> ScrubResult

  /// Removes the replaced records of one of our own tables. Returns what stood in its way.
  func scrub(_ table: StateTable, lockLimit: Double?, wait: (String) throws -> Void) -> [Finding]

  /// Fills again the stored copies of a table that a scrub has filled with ciphertext. Returns those that it could not.
  func refreshCopies(of table: TableName) throws -> [Finding]

  /// Removes the scaffolding of a scrub that was killed.
  func clearInterruptedScrub(of tables: [TableName]) throws
}

package struct ScrubRequest {
  /// A table, and the columns whose old values must go.
  package struct Target: Hashable, Codable, Sendable {
    package var table: TableName
    package var columns: [String]

    package init(table: TableName, columns: [String]) {
      self.table = table
      self.columns = columns
    }
  }

  package var targets: [Target]
  /// Seconds for which any one lock on a server may keep the application out. Nil is no limit.
  package var lockLimit: Double?
  /// Where an earlier scrub of these targets stopped, if no value has been replaced since.
  package var mark: ScrubMark?

  package init(targets: [Target], lockLimit: Double? = nil, mark: ScrubMark? = nil) {
    self.targets = targets
    self.lockLimit = lockLimit
    self.mark = mark
  }
}

package struct ScrubResult {
  /// Something that could not be cleaned.
  package struct Shortfall {
    package var finding: Finding
    /// Nil if it concerns every target.
    package var table: TableName?
    /// Whether a longer lock would have been enough.
    package var needsLongerLock: Bool

    package init(_ finding: Finding, of table: TableName? = nil, needsLongerLock: Bool = false) {
      self.finding = finding
      self.table = table
      self.needsLongerLock = needsLongerLock
    }
  }

  package var shortfalls: [Shortfall]
  /// Set if all that is left is to rewrite files.
  package var mark: ScrubMark?

  package init(shortfalls: [Shortfall] = [], mark: ScrubMark? = nil) {
    self.shortfalls = shortfalls
    self.mark = mark
  }
}

/// The moment from which old values were only in dead rows. A file that was rewritten after it is clean, whoever did it.
package struct ScrubMark: Codable, Equatable, Sendable {
  package var transaction: Int
  /// The file that each relation to be rewritten had then.
  package var files: [String: String]

  package init(transaction: Int, files: [String: String]) {
    self.transaction = transaction
    self.files = files
  }
}
