import CPostgres
import StoreAPI
import Wording

/// A URL or a connection string that libpq can take without quoting its password in an error.
struct Address {
  /// Options that Prisma reads from its URL, and that libpq would refuse.
  private static let prismaOptions: Set<Substring> = [
    "schema", "connection_limit", "pool_timeout", "socket_timeout", "pgbouncer", "statement_cache_size",
  ]

  /// Where a name with no schema is looked for, if the URL says.
  private(set) var schema: String?
  /// Whether, of several hosts, only the primary will do.
  var needsPrimary = false
  private let url: String
  private let hasSeveralHosts: Bool

  init(_ written: String) throws {
    var url = written
    if url.hasPrefix("postgres"), let scheme = url.firstRange(of: "://") {
      let parts = url[scheme.upperBound...].split(separator: "?", maxSplits: 1, omittingEmptySubsequences: false)
      let options = parts.dropFirst().flatMap { $0.split(separator: "&") }
      schema = options.last { $0.hasPrefix("schema=") }.flatMap {
        URLComponents(string: "?\($0)")?.queryItems?.first?.value
      }
      let kept = options.filter { !Self.prismaOptions.contains($0.prefix { $0 != "=" }) }
      url = "postgresql://\(parts[0])" + (kept.isEmpty ? "" : "?" + kept.joined(separator: "&"))
    }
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
    hasSeveralHosts = ConnectionOption.all(in: parsed).contains {
      $0.keyword.hasPrefix("host") && $0.value.contains(",")
    }
  }

  /// The URL overrides what comes before it. Keepalives notice a dead server within a minute.
  var options: [(String, String)] {
    let patience = ProcessInfo.processInfo.environment["PGCONNECT_TIMEOUT"] == nil ? [("connect_timeout", "10")] : []
    let choice = needsPrimary && hasSeveralHosts ? [("target_session_attrs", "primary")] : []
    return patience + choice + [
      ("fallback_application_name", "migrator"), ("keepalives_idle", "30"), ("keepalives_interval", "10"),
      ("keepalives_count", "3"), ("dbname", url),
    ]
  }
}

/// One that has a value.
struct ConnectionOption {
  var keyword: String
  var variable: String?
  var value: String

  static func all(in list: UnsafeMutablePointer<PQconninfoOption>?) -> [ConnectionOption] {
    guard let list else { return [] }
    return sequence(first: list) { $0 + 1 }.prefix { $0.pointee.keyword != nil }.map(\.pointee).compactMap { option in
      option.val.map {
        ConnectionOption(
          keyword: String(cString: option.keyword), variable: option.envvar.map { String(cString: $0) },
          value: String(cString: $0))
      }
    }
  }
}
