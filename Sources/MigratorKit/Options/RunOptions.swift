import MigrationEngine

extension Migrator {
  /// Choices for one run.
  public struct RunOptions: Sendable {
    /// Reads every row even if no work is recorded as left, and encrypts any plaintext written since the last run.
    public var sweeps: Bool
    /// Keeps the original values in an encrypted file before a migration's first change.
    public var takesSnapshot: Bool
    /// Removes old plaintext from the database's files. Nil does so where it is needed, and stops the run if that would
    /// lock a Postgres table for over two seconds. True scrubs however long it takes, and false leaves it for later.
    public var scrubs: Bool?

    /// The defaults suit a call at every launch.
    public init(sweeps: Bool = false, takesSnapshot: Bool = true, scrubs: Bool? = nil) {
      self.sweeps = sweeps
      self.takesSnapshot = takesSnapshot
      self.scrubs = scrubs
    }

    func forEngine(owner: String?) -> Run.Options {
      var options = Run.Options()
      options.owner = owner
      options.takesSnapshot = takesSnapshot
      if let scrubs { options.scrub = scrubs ? .unlimited : .skipped }
      return options
    }
  }
}
