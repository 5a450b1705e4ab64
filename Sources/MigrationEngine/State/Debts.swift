import StoreAPI

/// Work that was left by a command with no main key. It lies outside the seal, since all it can do is ask for more work.
struct Debts: Recorded {
  static let table = StateTable.meta
  static let name = "debts"
  var recordName: String { Self.name }

  /// By the table's id.
  private var tables: [String: TableProgress] = [:]
  private var owesScrubOfOwnerKeys: Bool

  /// Nil if the two differ in more than the work that is left.
  init?(from sealed: State, to changed: State) {
    var rest = changed
    for table in sealed.tables {
      tables[String(table.id)] = changed[table: table.id]?.progress.added(since: table.progress)
      rest.update(table: table.id) {
        $0.progress = table.progress
        $0.scrub = table.scrub
      }
    }
    owesScrubOfOwnerKeys = changed.ownerKeys?.needsScrub == true
    rest.ownerKeys?.needsScrub = sealed.ownerKeys?.needsScrub == true
    rest.ownerKeys?.erasing = sealed.ownerKeys?.erasing
    rest.unfinishedScrub = sealed.unfinishedScrub
    guard rest == sealed else { return nil }
  }

  func add(to state: inout State) {
    for index in state.tables.indices {
      if let added = tables[String(state.tables[index].id)] { state.tables[index].progress.add(added) }
    }
    if owesScrubOfOwnerKeys { state.ownerKeys?.needsScrub = true }
  }
}
