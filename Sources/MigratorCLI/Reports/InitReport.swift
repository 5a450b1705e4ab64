import Discovery
import Wording

/// What `init` has found, for people.
struct InitReport {
  let policy: NewPolicy
  /// Whether MIGRATOR_DATABASE is set.
  let isDatabaseSet: Bool

  var lines: [String] {
    let fields = columns(.listed, .encrypted)
    let blocked = columns(.blocked).map {
      [name(of: $0), String(($0.blocker?.message ?? $0.reason).trimmingPrefix(name(of: $0) + " "))]
    }
    let examined = "Examined \(policy.tablesExamined.counting("table"))"
    let head =
      fields.isEmpty
      ? "\(examined): \(blocked.isEmpty ? "nothing looks sensitive" : "all that looks sensitive is blocked"). "
        + "Wrote \(policy.path) with no field."
      : "\(examined), and wrote \(policy.path) with \(fields.count.counting("field"))."
    let framework = policy.frameworks.first.map { ["This schema is \($0.title)'s. \($0.advice)"] } ?? []
    let copies = policy.columns.compactMap { column in column.copyOf.map { [name(of: column), "of \($0)"] } }
    let sections = [
      ("Fields", fields.map(row)), ("Copies", copies), ("Blocked, and so commented out", blocked),
      ("Skipped", columns(.skipped).map { [name(of: $0), $0.reason] }), ("For the models", models),
    ]
    return [head] + framework + sections.flatMap { Section.titled($0, Section.cut(Section.columns($1))) }
      + Section.findings("Warnings", policy.warnings, in: FlagPhrasing()) + ["", next]
  }

  /// Each table's name stands beside its first line.
  private var models: [[String]] {
    policy.columns.map(\.table).uniqued().flatMap { table in
      let lines = policy.columns.filter { $0.table == table }.flatMap { $0.model ?? [] }
      return lines.enumerated().map { [$0 == 0 ? table : "", $1] }
    }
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
