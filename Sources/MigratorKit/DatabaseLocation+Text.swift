import MigrationEngine
import MigrationPolicy
import MigratorSQLite
import PostgresStore
import Wording

extension DatabaseLocation {
  /// Picks the store for a path or a URL.
  package init(_ text: String) {
    if text.isPostgresLocation {
      self.init(path: nil) { try PostgresStore(url: text, access: $0) }
    } else if text.isEmpty || text.looksLikeConnectionString {
      self.init(path: nil) { _ in
        throw MigrationError(
          .usage, "the database is neither a file's path nor a Postgres URL",
          hint: "write app.sqlite, or postgresql://user@host/name")
      }
    } else {
      self.init(path: text)
    }
  }
}
