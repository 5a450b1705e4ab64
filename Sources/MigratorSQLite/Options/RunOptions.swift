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

    /// Which side wins where a twin differs from its plaintext. With neither, such a row is a fault.
    public var prefer: Side?

    /// The defaults suit a call at every launch.
    public init(sweeps: Bool = false, takesSnapshot: Bool = true, scrubs: Bool? = nil, prefer: Side? = nil) {
      self.prefer = prefer
      self.sweeps = sweeps
      self.takesSnapshot = takesSnapshot
      self.scrubs = scrubs
    }

    func forEngine(owner: String?) -> Run.Options {
      var options = Run.Options()
      options.owner = owner
      options.consent.prefer = prefer?.side
      options.takesSnapshot = takesSnapshot
      if let scrubs { options.scrub = scrubs ? .unlimited : .skipped }
      return options
    }
  }
}

extension Migrator {
  /// One side of a twin.
  public struct Side: Sendable {
    let side: Consent.Side

    /// The application still writes the plaintext column.
    public static let plaintext = Side(side: .plaintext)
    /// The application writes the twin. The plaintext beside one that differs is discarded.
    public static let ciphertext = Side(side: .ciphertext)
  }

  /// How much of a run to do at once. The batch that is under way ends first, and neither a snapshot nor a scrub is cut short.
  public struct Budget: Sendable {
    var batches: Int?
    var time: Duration?

    /// At most this many batches, and at least one.
    public static func batches(_ count: Int) -> Budget { Budget(batches: max(1, count)) }
    /// Until this much time has passed.
    public static func time(_ time: Duration) -> Budget { Budget(time: time) }
  }
}
