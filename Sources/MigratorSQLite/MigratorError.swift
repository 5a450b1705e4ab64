import MigrationEngine
import StoreAPI
import Wording

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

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

  /// A cause that an application can act on. More may come.
  public struct Reason: Hashable, Sendable, CustomStringConvertible {
    /// The reason's name.
    public let description: String

    fileprivate init(_ reason: MigrationError.Reason) { description = reason.rawValue }

    /// The key is not the one that the store, or the backup, is under.
    public static let wrongKey = Reason(.wrongKey)
    /// The passphrase or the recovery code opens nothing.
    public static let wrongPassphrase = Reason(.wrongPassphrase)
    /// Neither a key nor a passphrase was given.
    public static let missingCredential = Reason(.missingCredential)
    /// The store or another file is not there.
    public static let missingFile = Reason(.missingFile)
    /// Something else is using the store. Try again later.
    public static let inUse = Reason(.inUse)
  }

  /// What sort of outcome this is.
  public let kind: Kind
  /// What happened, for a person.
  public let message: String
  /// The next step.
  public private(set) var hint: String?
  /// Nil for any cause that has no name.
  public private(set) var reason: Reason?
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
      reason: error.reason.map(Reason.init),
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

extension MigratorError: LocalizedError {
  /// The message.
  public var errorDescription: String? { message }
  /// The hint.
  public var recoverySuggestion: String? { hint }
}
