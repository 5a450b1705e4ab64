import MigrationEngine
import StoreAPI
import Wording

extension Migrator {
  /// A warning, a blocker, or a row that needs attention.
  public struct Finding: Hashable, Sendable {
    /// The name to match on, such as `unique_index` or `damaged`. It never changes.
    public let code: String
    /// Nil if it concerns the whole database.
    public let table: String?
    /// Nil if it concerns no one column.
    public let column: String?
    /// The row's key, as text; nil if it concerns no one row.
    public let row: String?
    /// What was found, for a person.
    public let message: String
    /// The way out.
    public let remedy: String?

    init(_ finding: StoreAPI.Finding) {
      code = finding.code.rawValue
      table = finding.table
      column = finding.column
      row = nil
      message = finding.message
      remedy = finding.remedy.text(in: LibraryPhrasing())
    }

    init(_ problem: RowProblem) {
      code = problem.kind.name
      table = problem.table
      column = problem.column
      row = problem.row
      message = problem.message
      remedy = problem.kind.remedy?.text(in: LibraryPhrasing())
    }
  }
}
