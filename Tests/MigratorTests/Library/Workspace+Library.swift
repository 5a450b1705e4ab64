import FieldCrypto
import Foundation
import MigratorKit
import Testing

extension Workspace {
  /// For the library's default options. They end with a scrub, which other tests' transactions would hold up.
  convenience init(alone engine: Engine, _ sql: String = Fixture.customers(), policy: String = Fixture.customersPolicy)
    throws
  {
    try self.init(engine, sql, policy: policy, on: engine == .postgres ? PostgresServer() : nil)
  }

  /// The library, on this database and its policy file.
  func library(key: String = Fixture.key) throws -> Migrator {
    Migrator(
      database: location, policy: try Migrator.Policy(contentsOf: URL(filePath: folder["migrator.yaml"])),
      credential: .key(try EncryptionKey(parsing: key.utf8)), snapshotDirectory: URL(filePath: folder["snapshots"]))
  }
}

/// The error that `call` has to throw.
@discardableResult
func failure<Result>(
  _ kind: MigratorError.Kind, sourceLocation: SourceLocation = #_sourceLocation, of call: () async throws -> Result
) async throws -> MigratorError {
  let error = try await #require(throws: MigratorError.self, sourceLocation: sourceLocation) { _ = try await call() }
  #expect(error.kind == kind, "\(error)", sourceLocation: sourceLocation)
  return error
}
