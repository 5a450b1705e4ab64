import MigrationEngine
import MigratorKit
import MigratorSQLite
import PostgresDumps
import StoreAPI

/// The database that the command line names, not yet opened. Every command reaches the engine through it.
struct NamedDatabase {
  let location: DatabaseLocation
  var setup: Setup

  func open<Result>(for access: StoreAccess, _ body: (OpenDatabase) throws -> Result) throws(MigrationError) -> Result {
    try location.open(for: access, setup, body)
  }

  func showingEvents(on console: Console) -> NamedDatabase {
    var database = self
    database.setup.emit = { console.show($0) }
    return database
  }

  /// For a command that commits nothing, so that --max-batches limits the batches that it reads.
  func countingPages() -> NamedDatabase {
    var database = self
    database.setup.limits.countsPagesAsBatches = setup.limits.maxBatches != nil
    return database
  }
}

extension DatabaseLocation {
  /// On the command line, a file from `pg_dump` will do for a database.
  init(_ text: String, orDumpWith environment: Environment, stop: StopRequest) {
    guard let dump = PostgresDump(at: text, environment: environment.variables) else {
      self.init(text)
      return
    }
    self.init(path: text) { access in
      do {
        return try DatabaseLocation(dump.url(for: access)).store(for: access)
      } catch {
        // Ctrl-C has reached Postgres's programs too.
        try stop.check()
        throw error
      }
    }
  }
}
