import StoreAPI

/// A trigger or a rule on a table or on one of its partitions.
struct Reaction: Decodable {
  enum Firing: String, Decodable {
    case origin = "O"
    case always = "A"
    case replica = "R"
    case disabled = "D"

    var sql: String {
      switch self {
      case .origin: "ENABLE"
      case .always: "ENABLE ALWAYS"
      case .replica: "ENABLE REPLICA"
      case .disabled: "DISABLE"
      }
    }
  }

  /// `TRIGGER` or `RULE`.
  var kind: String
  var name: String
  var table: String
  var firing: Firing
  var isForUpdate: Bool
  var isForInsert: Bool
  /// A trigger's definition and its function's source.
  var source: String

  static func all(on table: TableName, _ server: Server) throws -> [Reaction] {
    // Before Postgres 15, a partition's copy of a trigger counts as internal.
    let query = """
      \(Relation.tree)
      SELECT 'TRIGGER' AS kind, tgname AS name, tgrelid::regclass::text AS table, tgenabled AS firing,
        tgtype & 16 <> 0 AS is_for_update, tgtype & 4 <> 0 AS is_for_insert,
        pg_get_triggerdef(g.oid) || ' ' || (SELECT prosrc FROM pg_proc WHERE oid = tgfoid) AS source
      FROM tree JOIN pg_trigger g ON tgrelid = tree.oid
      WHERE (NOT tgisinternal OR (tgparentid <> 0 AND tgconstraint = 0)) AND tgname <> '\(Repack.trigger)'
      UNION ALL
      SELECT 'RULE', rulename, ev_class::regclass::text, ev_enabled, ev_type = '2', ev_type = '3', ''
      FROM tree JOIN pg_rewrite ON ev_class = tree.oid
      ORDER BY 1, 2, 3
      """
    return try server.fetch(Reaction.self, Statement(query, table.sql))
  }

  var isGuard: Bool { name.hasPrefix(GuardTrigger.prefix) }

  /// Our own guard lets ciphertext through, so it need not be suppressed.
  var firesOnUpdate: Bool { isForUpdate && firing != .disabled && !isGuard }

  func setting(_ firing: Firing) -> String { "ALTER TABLE ONLY \(table) \(firing.sql) \(kind) \(SQLText.quote(name))" }
}
