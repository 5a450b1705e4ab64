/// What the planner needs of a table's dialect to read its SQL, and to give remedies that can be pasted.
package protocol TableDialect: Sendable {
  /// Whether `[name]` and a name in backticks are names.
  var bracketsQuote: Bool { get }

  /// How to give the table a key to page by that holds nothing sensitive.
  var keyRemedy: String { get }

  /// How to make these columns, once they are NOT NULL, a key to page by.
  func uniquenessRemedy(for columns: [String]) -> String

  func nullabilityRemedy(for column: String) -> String

  /// Whether the type fills its values out with spaces.
  func pads(_ type: ColumnType) -> Bool
  /// A condition that a document in the dialect's own binary form meets. Nil if those are read as text.
  func isBinaryDocument(_ column: String) -> String?

  /// Whether two spellings that the type finds equal are beyond doubt one id.
  func hasOneMeaning(_ type: ColumnType) -> Bool
}
