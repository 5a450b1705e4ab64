import StoreAPI

/// What a session needs where Citus passes its statements on to other servers.
enum Workers {
  /// Citus has no generic plans. One connection to each worker lets changes of schema and of rows share a transaction.
  static let settings = [
    ("plan_cache_mode", "force_custom_plan"), ("citus.multi_shard_modify_mode", "sequential"),
    ("citus.enable_unsafe_triggers", "on"),
  ]

  /// Follows BEGIN. Only what is set by SET LOCAL, inside a transaction, reaches the workers. Citus passes on the whole
  /// message that a statement came in, so each has its own.
  static let opening =
    ([("citus.propagate_set_commands", "local"), ("lock_timeout", Settings.lockTimeout)]
    + Settings.pinned.filter { $0.0 != "plan_cache_mode" })
    .map { Statement("SET LOCAL \($0) = \(SQLText.literal($1))") }

  static func prelude(_ settings: Settings) -> [Statement] {
    ["indexscan", "indexonlyscan", "bitmapscan"].map { Statement("SET LOCAL enable_\($0) = \(settings.allows($0))") }
  }
}
