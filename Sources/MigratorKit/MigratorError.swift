import MigrationEngine
import StoreAPI
import Wording

/// Any outcome but "done". It never holds a value, a key or a password.
public struct MigratorError: Error, Sendable, CustomStringConvertible {
  /// What an application can do about it. Each is one exit status of the command line.
  public struct Kind: Hashable, Sendable, CustomStringConvertible {
    /// The kind's name.
    public let description: String

    /// The work failed, or values need a person's attention; `findings` names their rows.
    public static let failed = Kind(description: "failed")
    /// The policy, the key or the database's location is wrong. Nothing was written.
    public static let usage = Kind(description: "usage")
    /// The plan has blockers, which are the `findings`. Nothing was written.
    public static let blocked = Kind(description: "blocked")
    /// Work is left, as after a cancellation. The same call goes on with it.
    public static let stopped = Kind(description: "stopped")
  }

  /// What sort of outcome this is.
  public let kind: Kind
  /// What happened, for a person.
  public let message: String
  /// The next step.
  public private(set) var hint: String?
  /// The blockers, or the first few rows of each kind of fault.
  public private(set) var findings: [Migrator.Finding] = []
  /// What the call had warned of, if it ran to an end.
  public private(set) var warnings: [Migrator.Finding] = []

  /// The message, with each finding on a line of its own.
  public var description: String { ([message] + findings.map(\.message)).joined(separator: "\n") }
}

extension MigratorError {
  static let cancellationReason = "the task was cancelled"
  static let cancelled = MigratorError(kind: .stopped, message: "stopped with work left: \(cancellationReason)")

  init(_ error: MigrationError) {
    let kind: Kind =
      switch error.kind {
      case .failed: .failed
      case .usage: .usage
      case .blocked: .blocked
      case .stopped: .stopped
      }
    self.init(
      kind: kind, message: error.message, hint: error.hint?.text(in: LibraryPhrasing()),
      findings: error.blockers.map(Migrator.Finding.init))
  }

  /// Nil if `summary` is done.
  init?(_ summary: Summary, warnings: [Finding]) {
    if summary.status == .done { return nil }
    self.init(
      kind: summary.status == .stopped ? .stopped : .failed, message: summary.message,
      hint: summary.hint?.text(in: LibraryPhrasing()),
      findings: summary.problems.map(Migrator.Finding.init), warnings: warnings.map(Migrator.Finding.init))
  }
}
