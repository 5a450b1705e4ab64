/// The columns of a table to which one publication is limited.
package protocol ColumnList: Sendable {
  var publication: String { get }
  var columns: [String] { get }

  /// How to publish these columns too. Those that the table still lacks are made first.
  func remedy(adding names: [String], binary: Set<String>, to table: TableCatalog) -> String
}

extension TableCatalog {
  /// A subscriber that has a field's plaintext needs what takes its place, or it is left with nothing.
  func unpublishedColumns(of fields: [ProtectedField]) -> [Hazard] {
    columnLists.flatMap { list in
      let published = fields.filter { list.columns.contains($0.column) }
      func missing(of field: ProtectedField) -> [String] { field.columns.filter { !list.columns.contains($0) } }
      let binary = Set(published.filter { $0.storage == .bytes }.map(\.storedColumn))
      // One remedy for them all, since each replaces the whole list.
      let remedy = list.remedy(adding: published.flatMap(missing), binary: binary, to: self)
      return published.filter { !missing(of: $0).isEmpty }.map { field in
        Hazard.blocker(
          .twinNotPublished, field.column, .always,
          "is in the publication \(list.publication), whose column list leaves out "
            + missing(of: field).joined(separator: " and "), remedy: remedy
        ).sparing(.begunFields)
      }
    }
  }
}
