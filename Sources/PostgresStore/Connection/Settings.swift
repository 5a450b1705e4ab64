import StoreAPI

/// What a statement runs under. Behind a pooler each lasts only to the end of the transaction, so none can leak.
enum Settings: CaseIterable {
  /// With an empty search path, so that the catalog prints every name in full.
  case catalog
  case general
  /// Paging and updating by key, where anything but the index would make a walk quadratic.
  case paging
  /// Counting and searching, where a damaged index would hide rows.
  case sequential

  /// Shorter than the default `deadlock_timeout`, so that in a deadlock we give way and the application does not.
  static let lockTimeout = "500ms"

  /// Has the server end a running query, and so free its locks, soon after we are killed.
  static let clientCheck = ("client_connection_check_interval", "250ms")

  /// What decides a value's text, which rows are seen, and how long a statement may take.
  static let pinned = [
    ("DateStyle", "ISO, YMD"), ("TimeZone", "UTC"), ("IntervalStyle", "postgres"), ("extra_float_digits", "3"),
    ("bytea_output", "hex"), ("lc_monetary", "C"), ("array_nulls", "on"), ("xmloption", "content"),
    ("standard_conforming_strings", "on"), ("quote_all_identifiers", "off"), ("row_security", "off"), ("jit", "off"),
    ("statement_timeout", "0"), ("idle_in_transaction_session_timeout", "0"), ("plan_cache_mode", "force_generic_plan"),
  ]
  private static let unkeyedPlans = ["sort", "seqscan", "hashjoin", "mergejoin"]
  private static let indexScans = ["indexscan", "indexonlyscan"]

  /// A batch commits together with its checkpoint, so a crash that loses it loses nothing but time.
  static let unhurried = statement([("synchronous_commit", "off")])

  /// The timeouts that only later servers have.
  static let liftingTimeouts =
    "SELECT set_config(name, '0', false) FROM pg_settings WHERE name IN ('idle_session_timeout', 'transaction_timeout')"

  /// For a connection that is ours alone, which then need not repeat them in every transaction.
  static var pinning: Statement { statement(pinned, isLocal: false) }

  func statement(searchPath: String, isPinned: Bool, adding others: [(String, String)]) -> Statement {
    let choices = (Self.unkeyedPlans + Self.indexScans + ["bitmapscan"]).map {
      ("enable_" + $0, allows($0) ? "on" : "off")
    }
    let rest = [("search_path", self == .catalog ? "" : searchPath), ("lock_timeout", Self.lockTimeout)] + others
    return Self.statement((isPinned ? [] : Self.pinned) + choices + rest)
  }

  func allows(_ plan: String) -> Bool {
    switch self {
    case .catalog, .general: true
    case .paging: Self.indexScans.contains(plan)
    case .sequential: Self.unkeyedPlans.contains(plan)
    }
  }

  static func statement(_ settings: [(String, String)], isLocal: Bool = true) -> Statement {
    let calls = settings.map { "pg_catalog.set_config('\($0)', \(SQLText.literal($1)), \(isLocal))" }
    var statement = Statement("SELECT \(calls.joined(separator: ", "))")
    statement.isRepeated = true
    return statement
  }
}
