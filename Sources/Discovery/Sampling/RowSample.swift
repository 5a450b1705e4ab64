import FieldCrypto
import StoreAPI

/// A few values of each column, from all over a table, for a cost that does not grow with it. It needs no key.
struct RowSample {
  /// Keeps every nth value that it is offered, and doubles n whenever it is full.
  private struct Column {
    private static let limit = 200

    var kept: [Value] = []
    var offered = 0
    var empty = 0
    private var step = 1

    mutating func offer(_ value: Value) {
      offered += 1
      if value.bytes.isEmpty && value.type == .text { empty += 1 }
      guard !value.bytes.isEmpty, (offered - empty - 1) % step == 0 else { return }
      if kept.count == Self.limit {
        kept = stride(from: 0, to: Self.limit, by: 2).map { kept[$0] }
        step *= 2
      }
      kept.append(value)
    }
  }

  private static let byteLimit = 8 << 20

  private var columns: [String: Column] = [:]

  init(of wanted: [TableColumn], in table: TableCatalog, from store: any SearchStore) throws {
    var sampled = wanted.map { _ in Column() }
    try Self.read(wanted, in: table, from: store) { sampled[$0].offer($1) }
    for (column, values) in zip(wanted, sampled) { columns[column.name] = values }
  }

  /// Gives `visit` each row's values that are not NULL, in the order of `columns`.
  static func read(
    _ columns: [TableColumn], in table: TableCatalog, from store: any SearchStore, visit: (Int, Value) -> Void
  ) throws {
    let searched = columns.map { Search.Column(name: $0.name, isBytes: $0.type.encoding == .blob) }
    var budget = byteLimit
    try store.search(Search(table: table.name, columns: searched, isSample: true, includesPartitions: true)) {
      visit($0, $1)
      budget -= $1.bytes.count
      return budget > 0
    }
  }

  func values(of column: String) -> [SampledText] { columns[column]?.kept.compactMap(SampledText.init) ?? [] }

  /// Whether the empty string stands for "none" in a column, as it does in one row of twenty.
  func isOftenEmpty(_ column: String) -> Bool {
    columns[column].map { $0.empty > 0 && $0.empty * 20 >= $0.offered } ?? false
  }
}
