/// The columns of a table to which one publication is limited.
package protocol ColumnList: Sendable {
  var publication: String { get }
  var columns: [String] { get }

  /// How to publish these columns too. Those that the table still lacks are made first.
  func remedy(adding names: [String], binary: Set<String>, to table: TableCatalog) -> String
}
