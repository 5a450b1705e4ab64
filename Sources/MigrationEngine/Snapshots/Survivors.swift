import FieldCrypto
import StoreAPI
import Synchronization

/// For each table with an integer key, the highest key whose row has outlived the snapshot.
///
/// SQLite, and an application that counts on from the highest key, give out only keys above every row that there is.
final class Survivors: Sendable {
  /// How many unchanged rows make up for having no cell that is long enough to identify one.
  private static let quorum = 3

  private struct Table {
    var highestIdentified: Int128?
    /// The highest of them, in ascending order.
    var unchanged: [Int128] = []
  }

  private let tables = Mutex<[Int: Table]>([:])

  func highest(in table: Int) -> Int128? {
    guard let found = tables.withLock({ $0[table] }) else { return nil }
    let agreed = found.unchanged.count == Self.quorum ? found.unchanged.first : nil
    return [found.highestIdentified, agreed].compactMap(\.self).max()
  }

  /// A transform that reads a window's rows, and notes the survivors among them.
  func search(_ layout: TableLayout, keyring: any Keyring, window: SnapshotWindow) throws -> any RowTransform {
    let likeness = try RowLikeness(layout, keyring: keyring, window: window)
    return EachRow { [self] row, batch, _ in
      guard let key = batch.key(ofRow: row).integer, let verdict = try likeness.verdict(on: row, in: batch) else {
        return
      }
      tables.withLock { Self.note(key, verdict, in: &$0[layout.table.id, default: Table()]) }
    }
  }

  private static func note(_ key: Int128, _ verdict: RowLikeness.Verdict, in table: inout Table) {
    if verdict.isSameRow { table.highestIdentified = max(key, table.highestIdentified ?? key) }
    guard verdict.hasRareCell, !verdict.hasChanged, !table.unchanged.contains(key) else { return }
    table.unchanged = (table.unchanged + [key]).sorted().suffix(quorum)
  }
}

extension RowKey {
  /// Nobody gives a UUID to a second row.
  var isUUID: Bool {
    guard values.count == 1 else { return false }
    if values[0].type == .blob { return values[0].bytes.count == 16 }
    return Hex.decode(values[0].bytes.filter { $0 != UInt8(ascii: "-") })?.count == 16
  }
}
