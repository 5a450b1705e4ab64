import MigrationEngine
import OwnerKeys
import PostgresStore
import SQLiteStore
import StoreAPI
import Wording

/// Picks the store for a path or a URL, and wires the engine to it.
package struct DatabaseLocation: Sendable {
  private let text: String

  package init(_ text: String) {
    self.text = text
  }

  /// Opens the database for `body`, on this thread.
  package func open<Result>(for access: StoreAccess, _ setup: Setup, _ body: (OpenDatabase) throws -> Result)
    throws(MigrationError) -> Result
  {
    try withStore(for: access) { try body(Self.wire($0, setup)) }
  }

  /// A dry run on Postgres holds its locks to the end, so a large one needs confirming. On SQLite it works on a copy.
  package func dryRun(_ options: Run.Options, _ setup: Setup, isConfirmed: Bool) throws(MigrationError) -> Summary {
    try withStore(for: .sandbox) { store in
      let dryRun = try DryRun(options, setup: setup) { try Self.wire(store, $0) }
      return try dryRun.perform(rowLimit: text.isPostgresLocation && !isConfirmed ? 100_000 : nil)
    }
  }

  private static func wire(_ store: any Store, _ setup: Setup) throws -> OpenDatabase {
    try OpenDatabase(store, setup: setup, owners: KeyPerOwner.self)
  }

  private func withStore<Result>(for access: StoreAccess, _ body: (any Store) throws -> Result) throws(MigrationError)
    -> Result
  {
    do {
      let store = try store(for: access)
      defer { store.close() }
      return try body(store)
    } catch {
      throw MigrationError(error)
    }
  }

  package func store(for access: StoreAccess) throws -> any Store {
    if text.isPostgresLocation { return try PostgresStore(url: text, access: access) }
    guard !text.isEmpty, !text.looksLikeConnectionString else {
      throw MigrationError(
        .usage, "the database is neither a file's path nor a Postgres URL",
        hint: "write app.sqlite, or postgresql://user@host/name")
    }
    return try SQLiteStore(path: text, access: access)
  }
}
