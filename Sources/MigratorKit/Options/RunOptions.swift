extension Migrator {
  /// Choices for one run.
  public struct RunOptions: Sendable {
    /// Reads every row even if nothing is recorded as owed, and encrypts any plaintext written since the last run.
    public var sweeps: Bool
    /// Keeps the original values in an encrypted file before a migration's first change.
    public var takesSnapshot: Bool
    /// Removes old plaintext from the database's files. Nil does so where it is owed, and stops the run if that would
    /// lock a Postgres table for over two seconds. True scrubs however long it takes, and false leaves it owed.
    public var scrubs: Bool?

    /// The defaults suit a call at every launch.
    public init(sweeps: Bool = false, takesSnapshot: Bool = true, scrubs: Bool? = nil) {
      self.sweeps = sweeps
      self.takesSnapshot = takesSnapshot
      self.scrubs = scrubs
    }
  }
}
