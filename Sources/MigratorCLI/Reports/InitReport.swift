import Discovery
import Wording

/// What `init` has found, for people.
struct InitReport {
  let policy: NewPolicy
  /// Whether MIGRATOR_DATABASE is set.
  let isDatabaseSet: Bool

  var lines: [String] {
    let fields = columns(.listed, .encrypted)
    let blocked = columns(.blocked).map { [name(of: $0), $0.blocker?.message ?? $0.reason] }
    let examined = "Examined \(policy.tablesExamined.counting("table"))"
    let head =
      fields.isEmpty
      ? "\(examined): \(blocked.isEmpty ? "nothing looks sensitive" : "all that looks sensitive is blocked"). "
        + "Wrote \(policy.path) with no field."
      : "\(examined), and wrote \(policy.path) with \(fields.count.counting("field"))."
    return [head] + Section.titled("Fields", Section.columns(fields.map(row)))
      + Section.titled("Blocked, and so commented out", Section.columns(blocked))
      + Section.titled("Skipped", Section.columns(columns(.skipped).map { [name(of: $0), $0.reason] }))
      + Section.findings("Warnings", policy.warnings, in: FlagPhrasing()) + ["", next]
  }

  private var next: String {
    let needsVariable = policy.database == NewPolicy.databaseVariable && !isDatabaseSet
    let flag = policy.path == Context.defaultPolicyPath ? "" : " --policy \(policy.path.shellWord)"
    return "Next: check \(policy.path) against what you know of the data; "
      + "\(needsVariable ? "set MIGRATOR_DATABASE; " : "")then `migrator plan\(flag)`"
  }

  private func columns(_ statuses: NewPolicy.Column.Status...) -> [NewPolicy.Column] {
    policy.columns.filter { statuses.contains($0.status) }
  }

  private func name(of column: NewPolicy.Column) -> String { "\(column.table).\(column.column)" }

  private func row(of column: NewPolicy.Column) -> [String] {
    let notes = [column.reason, column.lookup.map { _ in "blind index" }, column.into.map { "into \($0)" }]
    return [name(of: column), column.sensitivity?.rawValue ?? "", notes.compactMap(\.self).joined(separator: "; ")]
  }
}
