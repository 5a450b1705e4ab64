import FieldCrypto
import MigrationEngine
import MigrationPolicy
import SQLiteStore

/// Encrypts the sensitive columns of one database, and can undo it.
///
///     let policy = try Migrator.Policy(tables: [.init("notes", fields: ["body"])])
///     try await Migrator(database: storeURL, policy: policy, credential: .key(key)).run()
///
/// A call that returns is done; every other outcome is a ``MigratorError``. Each call opens its own connection and
/// works on a thread of its own. Cancelling its task stops it at the end of a batch, and the same call goes on from
/// there. A cancelled `plan`, `run`, `status`, `verify` or `rollback` throws the kind `stopped`, and any other call
/// `CancellationError`.
public struct Migrator: Sendable {
  /// What unlocks the database's values.
  public struct Credential: Sendable {
    fileprivate let secrets: MigrationEngine.Credential

    /// The key itself.
    public static func key(_ key: EncryptionKey) -> Credential { Credential(secrets: .init(key: key)) }

    /// A passphrase under which the database keeps its key. Each call that needs the key derives it again, which is slow on purpose.
    public static func passphrase(_ passphrase: String) -> Credential {
      Credential(secrets: .init(passphrase: Passphrase(passphrase)))
    }
  }

  let location: DatabaseLocation
  var setup = Setup()
  let owner: String?

  /// Opens nothing yet.
  ///
  /// - Parameters:
  ///   - database: A SQLite file.
  ///   - policy: What to encrypt. Only `plan` and `run` need one.
  ///   - credential: Only `run`, `verify` and `rollback` need one.
  ///   - owner: Narrows `run`, `verify` and `rollback` to this owner's rows, in the tables that have `key_per`. The
  ///     credential may then be the owner's own.
  ///   - snapshotDirectory: By default `<database>.snapshots`; for Postgres, `./migrator-snapshots`.
  ///   - librarySecrets: What the keys of other libraries' formats are made from, by the names of those libraries'
  ///     variables. By default they come from the process's environment.
  public init(
    database: URL, policy: Policy? = nil, credential: Credential? = nil, owner: String? = nil,
    snapshotDirectory: URL? = nil, librarySecrets: [String: String]? = nil
  ) {
    let location = DatabaseLocation(path: database.isFileURL ? database.path : nil) {
      try SQLiteStore(path: database.localPath(), access: $0)
    }
    self.init(
      at: location, policy: policy, credential: credential, owner: owner, snapshotDirectory: snapshotDirectory,
      librarySecrets: librarySecrets)
  }

  package init(
    at location: DatabaseLocation, policy: Policy?, credential: Credential?, owner: String?, snapshotDirectory: URL?,
    librarySecrets: [String: String]?
  ) {
    self.location = location
    self.owner = owner
    setup.policy = policy?.checked
    setup.credential = credential?.secrets ?? MigrationEngine.Credential()
    setup.credential.librarySecrets = librarySecrets ?? ProcessInfo.processInfo.environment
    setup.snapshotDirectory = snapshotDirectory?.path
  }

  /// What `run` would do, and what stands in its way. It reads every row and writes nothing.
  public func plan() async throws(MigratorError) -> Plan {
    Plan(try await perform(.planning) { try Preview(in: $0).plan() })
  }

  /// Encrypts the policy's fields, or goes on with an interrupted run.
  ///
  /// If the database has recorded that it is migrated under this policy and key, it returns without reading a row,
  /// unless `options` ask for a sweep.
  ///
  /// - Parameters:
  ///   - options: How to run.
  ///   - isolation: Where `progress` runs; by default on the caller's actor.
  ///   - progress: Runs beside the work, with a sequence that ends when the work does. Leaving early stops nothing.
  /// - Returns: What was done.
  /// - Throws: Any outcome but "done".
  @discardableResult
  public func run(
    _ options: RunOptions = RunOptions(), isolation: isolated (any Actor)? = #isolation,
    progress: (AsyncStream<Progress>) async -> Void = { _ in }
  ) async throws(MigratorError) -> Summary {
    let (summary, warnings) = try await perform(.writing, progress: progress) { database in
      let run = Run(options.forEngine(owner: owner), in: database)
      let earlier = options.sweeps ? nil : try run.summaryIfDone()
      return (try earlier ?? run.perform(), database.reporter.warnings)
    }
    return try Summary(summary, warnings: warnings)
  }

  /// What the database has recorded. It reads no row, and works during a run.
  public func status() async throws(MigratorError) -> Status {
    Status(try await perform(.reading) { try StatusReader(in: $0).read() })
  }

  /// Authenticates every protected value, and throws if one is plaintext or unreadable. It writes nothing.
  ///
  /// `progress` is as for ``run(_:isolation:progress:)``.
  @discardableResult
  public func verify(
    isolation: isolated (any Actor)? = #isolation, progress: (AsyncStream<Progress>) async -> Void = { _ in }
  ) async throws(MigratorError) -> Verification {
    let result = try await perform(.reading, progress: progress) { database in
      var options = Verify.Options()
      options.owner = owner
      return try Verify(options, in: database).perform()
    }
    return try Verification(result)
  }

  /// Decrypts in place and restores the schema. What the application has written since the run is kept.
  ///
  /// `prefer` is as in ``RunOptions``, and `progress` as for ``run(_:isolation:progress:)``.
  @discardableResult
  public func rollback(
    _ scope: RollbackScope = .latest, prefer: Side? = nil, isolation: isolated (any Actor)? = #isolation,
    progress: (AsyncStream<Progress>) async -> Void = { _ in }
  ) async throws(MigratorError) -> Summary {
    let (summary, warnings) = try await perform(.writing, progress: progress) { database in
      var options = Rollback.Options()
      options.owner = owner
      options.migrations = scope.migrations
      options.consent.prefer = prefer?.side
      return (try Rollback(options, in: database).perform(), database.reporter.warnings)
    }
    return try Summary(summary, warnings: warnings)
  }
}

extension Migrator: CustomReflectable {
  /// Empty, so that printing a migrator cannot show the password in a URL.
  public var customMirror: Mirror { Mirror(self, children: [:]) }
}
