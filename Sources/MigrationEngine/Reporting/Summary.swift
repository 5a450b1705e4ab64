import Wording

/// How a command that writes has ended.
package struct Summary: Encodable, Sendable {
  package enum Status: String, Encodable, Sendable {
    case done
    /// Work is left; the same command goes on with it.
    case stopped
    /// Values were reported, or something could not be restored.
    case failed
  }

  package var status: Status
  package var message: String
  /// The next step.
  package var hint: Advice?
  package var migration: Int?
  /// What this process wrote, and what its last pass over the rows found.
  package var counts = OutcomeCounts()
  /// The first few rows of each kind of fault.
  package var problems: [RowProblem] = []

  package init(_ status: Status, _ message: String, hint: Advice? = nil) {
    self.status = status
    self.message = message
    self.hint = hint
  }

  package mutating func add(_ tally: Tally) {
    counts = counts + tally.counts
    problems += tally.problems
  }

  mutating func add(_ tally: Tally, only outcomes: [Outcome]) {
    for outcome in outcomes { counts[outcome] += tally.counts[outcome] }
    problems += tally.problems.filter { outcomes.contains($0.kind) }
  }

  package mutating func end(_ status: Status, _ message: String, hint: Advice?) {
    self.status = status
    self.message = message
    self.hint = hint
  }

  /// For work that was done, but does not make true what the command is for.
  mutating func fail(because objection: String, hint: Advice?) {
    end(.failed, "\(message), but \(objection)", hint: hint)
  }
}

/// A row that needs a person's attention.
package struct RowProblem: Equatable, Codable, Sendable {
  package var kind: Outcome
  package var table: String
  /// Nil if the database refused the whole row.
  package var column: String?
  /// The row's key.
  package var row: String
  package var detail: String?

  package init(kind: Outcome, table: String, column: String? = nil, row: String, detail: String? = nil) {
    self.kind = kind
    self.table = table
    self.column = column
    self.row = row
    self.detail = detail
  }

  package var message: String {
    "\(table)\(column.map { ".\($0)" } ?? ""), row \(row): \(kind.explanation)\(detail.map { " (\($0))" } ?? "")"
  }
}
