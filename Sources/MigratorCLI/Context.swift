import Dispatch
import MigrationEngine
import MigrationPolicy
import MigratorKit
import PolicyYAML
import Synchronization
import Wording

/// What a command has to work with.
struct Context {
  enum PolicyUse {
    case required
    /// The command goes by what the database has recorded. A policy adds little but `database` and `renamed_from`.
    case optional
    /// The file is yet to be written.
    case unread
  }

  static let defaultPolicyPath = "migrator.yaml"

  let arguments: Arguments
  let environment: Environment
  let console: Console
  let stop: StopRequest
  private let policyFile = PolicyFile()

  /// Read once, since it may be a pipe.
  private final class PolicyFile {
    var loaded: Result<Policy, PolicyError>?
  }

  init(arguments: Arguments, environment: Environment, console: Console, stop: StopRequest) {
    self.arguments = arguments
    self.environment = environment
    self.console = console
    self.stop = stop
  }

  func givenPolicy() throws(PolicyError) -> Policy {
    let loaded =
      policyFile.loaded
      ?? Result { () throws(PolicyError) in try Policy(contentsOfFile: arguments.policyPath ?? Self.defaultPolicyPath) }
    policyFile.loaded = loaded
    return try loaded.get()
  }

  /// For a command that reports once, at its end.
  func database(policy use: PolicyUse, loadsKey: Bool) throws -> NamedDatabase {
    try database(policy: use, credential: loadsKey ? credential() : Credential())
  }

  /// The credential comes last, so that nobody unlocks a keychain for a command whose policy is wrong.
  func database(policy use: PolicyUse, credential: @autoclosure () throws -> Credential) throws -> NamedDatabase {
    let named = arguments.database ?? environment["MIGRATOR_DATABASE"]
    let policy = try policy(use, isDatabaseNamed: named != nil)
    guard let location = try named ?? policy?.database?.resolve(environment: environment.variables) else {
      throw MigrationError(
        .usage, "no database was given",
        hint: use == .unread
          ? "use --database, or set MIGRATOR_DATABASE"
          : "use --database, set MIGRATOR_DATABASE, or add `database` to the policy")
    }
    var setup = Setup()
    setup.policy = policy
    setup.credential = try credential()
    setup.credential.librarySecrets = environment.variables
    setup.limits = arguments.limits
    setup.snapshotDirectory = arguments.snapshotDirectory
    setup.stop = stop
    return NamedDatabase(location: DatabaseLocation(location, orDumpWith: environment, stop: stop), setup: setup)
  }

  /// For a command that walks rows: it shows its progress, and a signal stops it at the end of a batch.
  func watchedDatabase(policy use: PolicyUse) throws -> NamedDatabase {
    Signals.watch(stop: stop, console: console)
    return try database(policy: use, loadsKey: true).showingEvents(on: console)
  }

  func namesDatabase() throws -> Bool {
    if arguments.database != nil || environment["MIGRATOR_DATABASE"] != nil { return true }
    let path = arguments.policyPath
    guard path != nil || FileManager.default.fileExists(atPath: Self.defaultPolicyPath) else { return false }
    return try givenPolicy().database != nil
  }

  private func policy(_ use: PolicyUse, isDatabaseNamed: Bool) throws -> Policy? {
    if use == .unread { return nil }
    if use == .required || arguments.policyPath != nil {
      return try givenPolicy()
    }
    guard FileManager.default.fileExists(atPath: Self.defaultPolicyPath) else { return nil }
    do {
      return try givenPolicy()
    } catch {
      guard isDatabaseNamed else { throw error }
      // A half-edited policy must not stand in the way of a rollback.
      console.warn("going on without the policy: \(error)", hint: error.hint)
      return nil
    }
  }
}
