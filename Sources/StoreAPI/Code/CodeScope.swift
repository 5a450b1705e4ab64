/// The names by which one body of code can reach a table's columns.
struct CodeScope: Hashable {
  /// A row of the table, or of a view of it.
  struct Row: Hashable {
    /// The table's column for each name that the row has.
    var columns: [String: String]
    /// Whether it is the row that a trigger fires for, before or after the change.
    var isChanging = false
  }

  /// A table, a view or a function that gives such rows.
  struct Source: Hashable {
    var name: TableName
    var row: Row
  }

  var sources: [Source]
  /// By the variables that hold them.
  var rows: [String: Row] = [:]
  /// The column whose value a variable holds.
  var values: [String: String] = [:]
  /// The row that a condition is about, whose columns need no qualifier.
  var subject: Row?
  /// Whether the code hands on what the application gave it, as a function or the trigger of a view does.
  var handsOnValues = false
  /// Whether the changing row has been turned into a document, whose members then stand for its columns.
  var hasRowDocument = false

  func row(of name: TableName) -> Row? {
    sources.first {
      $0.name.name == name.name && (name.schema == nil || $0.name.schema == nil || $0.name.schema == name.schema)
    }?.row
  }
}
