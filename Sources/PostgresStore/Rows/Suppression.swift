import StoreAPI

/// The statements around a write that keep the application's triggers and rules from firing for it alone.
struct Suppression {
  static let replicaRole = Statement("SET LOCAL session_replication_role = replica")
  static let usualRole = Statement("SET LOCAL session_replication_role TO DEFAULT")

  private(set) var before: [Statement] = []
  private(set) var after: [Statement] = []
  let locksTable: Bool

  /// The replica role takes no lock, but needs a privilege and does not stop what is set to fire ALWAYS or on a
  /// replica. The rest are switched off by name, and on again in the same transaction.
  init(
    of reactions: [Reaction], on table: TableName, firing isLive: (Reaction) -> Bool = \.firesOnUpdate,
    mayActAsReplica: () throws -> Bool
  ) rethrows {
    let live = reactions.filter(isLive)
    let actsAsReplica = try live.contains { $0.firing == .origin } && mayActAsReplica()
    let byName = live.filter { $0.firing == .always || $0.firing == (actsAsReplica ? .replica : .origin) }
    locksTable = !byName.isEmpty
    if locksTable { before = PostgresStore.locking(table.sql, in: "SHARE ROW EXCLUSIVE") }
    before += byName.map { Statement($0.setting(.disabled)) }
    after = byName.map { Statement($0.setting($0.firing)) }
    if actsAsReplica {
      before.append(Self.replicaRole)
      after.insert(Self.usualRole, at: 0)
    }
  }

  var isEmpty: Bool { before.isEmpty }
}
