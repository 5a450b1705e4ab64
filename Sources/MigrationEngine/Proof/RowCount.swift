import StoreAPI
import Wording

/// Shows that a walk has seen every row. A walk goes by its key's index, which may be damaged, or in the order of a
/// collation that has since changed.
struct RowCount {
  private let selection: RowSelection
  private let store: any Store

  init(of selection: RowSelection, in store: any Store) {
    self.selection = selection
    self.store = store
  }

  /// The blocker for a key that does not reach every row.
  static func obstacle(toWalking table: TableCatalog, by key: WalkKey, in store: any Store) throws -> Finding? {
    // A position is in no index.
    if key.isMoving && !key.isSecret { return nil }
    let missed = try store.countRowsOutOfReach(in: table, by: key)
    return missed == 0 ? nil : finding(missing: missed, in: table, by: key)
  }

  /// The index is checked first, unless this command has done so, so that no checkpoint is made by one that skips rows.
  func proving(isIndexChecked: Bool, _ walk: () throws -> Tally) throws -> Tally {
    if !isIndexChecked { try requireEveryRowInReach() }
    let tally = try walk()
    let rows = try store.rows(selection)
    defer { rows.close() }
    let stored = try rows.count()
    if stored == tally.rows { return tally }

    // The application may have added or deleted rows meanwhile, which a look at one instant tells from skipped ones.
    try requireEveryRowInReach()
    return tally
  }

  private func requireEveryRowInReach() throws {
    if let finding = try Self.obstacle(toWalking: selection.table, by: selection.key, in: store) {
      throw Self.failure(finding)
    }
  }

  private static func failure(_ finding: Finding) -> MigrationError {
    MigrationError(.failed, finding.message, hint: "\(finding.remedy); then repeat the command")
  }

  private static func finding(missing count: Int, in table: TableCatalog, by key: WalkKey) -> Finding {
    Finding(
      .indexOutOfOrder, table.name, nil,
      "has \(count.counting("row")) that the index on (\(key.names.joined(separator: ", "))) lacks or holds out of order, "
        + "so rows would be skipped",
      remedy:
        "give any row whose key is NULL another, and: REINDEX \(table.name.schema == nil ? "" : "TABLE ")\(table.name.sql)"
    )
  }
}
