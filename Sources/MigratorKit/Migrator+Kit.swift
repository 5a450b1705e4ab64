import FieldCrypto
import MigrationPolicy
@_exported import MigratorSQLite
import PolicyYAML

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

// What MigratorKit adds to MigratorSQLite: Postgres, and policies in YAML.

extension Migrator {
  /// Opens nothing yet. `database` is the path of a SQLite file, or a `postgres://` URL. The other parameters are as for a file's `URL`.
  public init(
    database: String, policy: Policy? = nil, credential: Credential? = nil, owner: String? = nil,
    snapshotDirectory: URL? = nil, librarySecrets: [String: String]? = nil
  ) {
    self.init(
      at: DatabaseLocation(database), policy: policy, credential: credential, owner: owner,
      snapshotDirectory: snapshotDirectory, librarySecrets: librarySecrets)
  }
}

extension Migrator.Policy {
  /// Reads a YAML file. Its `database` is for the command line, and is ignored.
  public init(contentsOf file: URL) throws(MigratorError) {
    try self.init { try MigrationPolicy.Policy(contentsOfFile: file.localPath()) }
  }

  /// Reads YAML text. Its `database` is for the command line, and is ignored.
  public init(yaml: String) throws(MigratorError) {
    try self.init { try MigrationPolicy.Policy(yaml: Array(yaml.utf8), file: "policy") }
  }
}
