import MigrationEngine
import OwnerKeys
import SQLiteStore
import StoreAPI

/// A database that is not open yet. It wires the engine to a store.
package struct DatabaseLocation: Sendable {
  /// Nil for a server.
  package let path: String?
  private let opener: @Sendable (StoreAccess) throws -> any Store

  package init(path: String?, opener: @escaping @Sendable (StoreAccess) throws -> any Store) {
    self.path = path
    self.opener = opener
  }

  package init(path: String) {
    self.init(path: path) { try SQLiteStore(path: path, access: $0) }
  }

  /// Opens the database for `body`, on this thread.
  package func open<Result>(for access: StoreAccess, _ setup: Setup, _ body: (OpenDatabase) throws -> Result)
    throws(MigrationError) -> Result
  {
    var remarks: [HistoryEntry] = []
    defer { remarks.store { try store(for: .writing) } }
    return try withStore(for: access) { store in
      let database = try Self.wire(store, setup)
      defer { remarks = database.ledger.remarks }
      do {
        return try body(database)
      } catch {
        database.ledger.remark(onRefusal: error)
        throw error
      }
    }
  }

  /// A dry run on Postgres holds its locks to the end, so a large one needs confirming. On SQLite it works on a copy.
  package func dryRun(_ options: Run.Options, _ setup: Setup, isConfirmed: Bool) throws(MigrationError) -> Summary {
    try withStore(for: .sandbox) { store in
      let dryRun = try DryRun(options, setup: setup) { try Self.wire(store, $0) }
      return try dryRun.perform(rowLimit: path == nil && !isConfirmed ? 100_000 : nil)
    }
  }

  package func store(for access: StoreAccess) throws -> any Store { try opener(access) }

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
}
