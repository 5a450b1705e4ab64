import StoreAPI
import Wording

/// What `verify` found.
package struct Verification: Encodable, Sendable {
  package struct Table: Encodable, Sendable {
    package var table: String
    package var rows: Int
    package var fields: [Field]
    /// Rows whose values have changed since the snapshot, which is no fault. Nil with no snapshot to compare with.
    package var rowsDifferingFromSnapshot: Int?
  }

  package struct Field: Encodable, Sendable {
    package var column: String
    package var counts: OutcomeCounts
  }

  package var status = Summary.Status.done
  package var message = ""
  package var hint: Advice?
  package var counts = OutcomeCounts()
  package var tables: [Table] = []
  package var problems: [RowProblem] = []
  package var warnings: [Finding] = []

  package var summary: Summary {
    var summary = Summary(status, message, hint: hint)
    summary.counts = counts
    summary.problems = problems
    return summary
  }

  mutating func fail(_ message: String, hint: Advice) {
    status = .failed
    self.message = message
    self.hint = hint
  }
}
