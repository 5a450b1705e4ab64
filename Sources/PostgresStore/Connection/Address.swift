import CPostgres
import StoreAPI
import Wording

/// A `postgres://` URL that libpq can take without quoting its password in an error.
struct Address {
  private let url: String

  init(_ url: String) throws {
    // A raw @ or / in a password makes libpq take a piece of it for the host, the port or the database.
    let location = url.split(separator: "://", maxSplits: 1).dropFirst().joined().prefix { $0 != "?" }
    let isAmbiguous = location.drop { $0 != "@" && $0 != "/" }.dropFirst().contains("@")
    let parsed = PQconninfoParse(url, nil)
    defer { PQconninfoFree(parsed) }
    guard parsed != nil, !isAmbiguous else {
      throw StoreError(
        .unusable, "the Postgres URL is not well formed",
        hint:
          "write postgresql://user:password@host:port/name?option=value, and percent-encode @ / ? & and % in its parts; or keep the password in ~/.pgpass or PGPASSWORD"
      )
    }
    self.url = url
  }

  /// The URL overrides what comes before it. Keepalives notice a dead server within a minute.
  var options: [(String, String)] {
    [
      ("fallback_application_name", "migrator"), ("keepalives_idle", "30"), ("keepalives_interval", "10"),
      ("keepalives_count", "3"), ("dbname", url),
    ]
  }
}
