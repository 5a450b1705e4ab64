/// What a walk has found so far in one table. Its size does not depend on the table's.
package struct Tally: Equatable, Codable, Sendable {
  /// Rows named for each kind of fault; the rest are only counted.
  static let namedRows = 20

  package var rows = 0
  /// In the order of the walk's fields.
  package var fields: [OutcomeCounts]
  package var problems: [RowProblem] = []

  package init(fields count: Int) {
    fields = Array(repeating: OutcomeCounts(), count: max(count, 1))
  }

  package var counts: OutcomeCounts { fields.reduce(OutcomeCounts(), +) }

  package mutating func count(_ outcome: Outcome, field: Int) { fields[field].increment(outcome) }

  package mutating func report(_ outcome: Outcome, field: Int, _ problem: @autoclosure () -> RowProblem) {
    count(outcome, field: field)
    if fields[field][outcome] <= Self.namedRows { problems.append(problem()) }
  }

  /// Counts at least the writes that an earlier attempt at the same rows counted.
  mutating func keepWrites(of attempt: Tally) {
    for field in fields.indices {
      for outcome in [Action.encrypted, .decrypted, .reverted, .emptied, .rotated, .rewrapped] {
        fields[field][outcome] = max(fields[field][outcome], attempt.fields[field][outcome])
      }
    }
  }

  mutating func add(_ other: Tally) {
    rows += other.rows
    fields = zip(fields, other.fields).map(+)
    problems += other.problems
  }
}
