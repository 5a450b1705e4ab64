import FieldCrypto
import StoreAPI

/// A few rows of a table, for a cost that does not grow with the table.
package struct RowSample {
  private static let pages = 4
  private static let rowsPerPage = 50
  /// Of a longer value, only the start is kept.
  private static let bytesPerValue = 2000

  /// By column, without NULLs.
  package private(set) var values: [String: [Value]] = [:]

  /// Whether the empty string stands for "none" in a column, as it does in one row of twenty.
  func isOftenEmpty(_ column: String) -> Bool {
    let all = values[column] ?? []
    let empty = all.count { $0.bytes.isEmpty && $0.type == .text }
    return empty > 0 && empty * 20 >= all.count
  }

  /// Under an integer key the pages are spread from the first row to the last, since a column that was added later
  /// is empty in the early rows. Under any other key they are the first pages.
  package init(of columns: [String], in table: TableCatalog, by key: WalkKey, from store: any RowStore) throws {
    let selection = RowSelection(
      table: table, key: key, columns: columns.map { RowSelection.Column(name: $0, isWritable: false) })
    let access = try store.rows(selection)
    let batch = RowBatch(for: selection)
    defer { access.close() }
    let last = try access.lastKey()
    var cursor: RowKey?
    for pagesLeft in (0..<Self.pages).reversed() {
      try access.read(Page(range: KeyRange(after: cursor), limit: Self.rowsPerPage), into: batch)
      guard let end = batch.lastKey else { return }
      for (offset, column) in columns.enumerated() {
        values[column, default: []] += (0..<batch.count).compactMap { batch[$0, batch.keyWidth + offset] }.map {
          Value($0.type, Array($0.bytes.prefix(Self.bytesPerValue))[...])
        }
      }
      cursor = end.skipping(toward: last ?? end, stretches: pagesLeft, of: Self.rowsPerPage)
    }
  }
}
