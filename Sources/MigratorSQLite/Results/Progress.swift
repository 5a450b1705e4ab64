import MigrationEngine

extension Migrator {
  /// Where the work stands. An observer that falls behind is given the newest only.
  public struct Progress: Hashable, Sendable {
    /// A stage of the work. There are more than those named here.
    public struct Phase: Hashable, Sendable, CustomStringConvertible {
      /// As the command line's events spell it.
      public let description: String

      fileprivate init(_ phase: MigrationEngine.Phase) { description = phase.rawValue }

      /// Saving the original values.
      public static let snapshot = Phase(.snapshot)
      /// Changing the schema.
      public static let prepare = Phase(.prepare)
      /// Replacing plaintext with ciphertext.
      public static let encrypt = Phase(.encrypt)
      /// Reading every value back.
      public static let validate = Phase(.validate)
      /// Removing old plaintext from the database's files.
      public static let scrub = Phase(.scrub)
      /// Replacing ciphertext with plaintext.
      public static let decrypt = Phase(.decrypt)
    }

    /// The stage that is under way.
    public let phase: Phase
    /// Nil as a phase starts, when the counts are 0.
    public let table: String?
    /// Of this table in this phase, with those of any interrupted call before this one.
    public let rowsDone: Int
    /// Of this table.
    public let rowsTotal: Int

    init?(_ event: Event) {
      switch event {
      case .phaseStarted(let started):
        phase = Phase(started)
        table = nil
        rowsDone = 0
        rowsTotal = 0
      case .batch(let rows), .progress(let rows):
        phase = Phase(rows.phase)
        table = rows.table
        rowsDone = rows.rowsDone
        rowsTotal = rows.rowsTotal
      default:
        return nil
      }
    }
  }
}
