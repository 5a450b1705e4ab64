/// Work that was left by a command with no main key. It lies outside the seal, since all it can do is ask for more work.
struct Debts: Recorded {
  static let table = StateTable.meta
  static let name = "debts"
  var recordName: String { Self.name }

  /// By the table's id.
  private var tables: [String: Set<ProtectedTable.Work>] = [:]
  private var owesScrubOfOwnerKeys: Bool

  /// Nil if the two differ in more than what is owed.
  init?(from sealed: State, to changed: State) {
    var rest = changed
    for table in sealed.tables {
      var owed: Set<ProtectedTable.Work> = []
      rest.update(table: table.id) {
        owed = $0.owed.subtracting(table.owed)
        $0.owed = table.owed
        $0.scrub = table.scrub
      }
      if !owed.isEmpty { tables[String(table.id)] = owed }
    }
    owesScrubOfOwnerKeys = changed.ownerKeys?.owesScrub == true
    rest.ownerKeys?.owesScrub = sealed.ownerKeys?.owesScrub == true
    rest.ownerKeys?.erasing = sealed.ownerKeys?.erasing
    rest.unfinishedScrub = sealed.unfinishedScrub
    guard rest == sealed else { return nil }
  }

  func add(to state: inout State) {
    for index in state.tables.indices {
      state.tables[index].owed.formUnion(tables[String(state.tables[index].id)] ?? [])
    }
    if owesScrubOfOwnerKeys { state.ownerKeys?.owesScrub = true }
  }
}
