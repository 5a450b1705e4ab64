import MigrationEngine
import Wording

/// A plan, for people.
struct PlanReport {

  private static let shownTables = 20

  let plan: Plan
  let direction: Plan.Direction
  let phrasing: FlagPhrasing

  var lines: [String] {
    [
      "Plan of a \(direction.rawValue) on \(plan.database) (\(plan.engine)), in batches of \(plan.batchSize.counting("row"))"
    ]
      + tables + disk + Section.findings("Warnings", plan.warnings, in: phrasing)
      + Section.findings("Blockers", plan.blockers, showing: FindingGroup.shownBlockers, in: phrasing) + [""]
      + next.map { $0.text(in: phrasing) }
  }

  private var tables: [String] {
    let shown = plan.tables.prefix(Self.shownTables).flatMap(section)
    let others = plan.tables.dropFirst(Self.shownTables).map(\.table)
    guard !others.isEmpty else { return shown }
    return shown + [
      "", "And \(others.count.counting("more table")) (\(others.listing(atMost: 5))); --json has them all",
    ]
  }

  private func section(for table: Plan.Table) -> [String] {
    var rows: [[String]] = []
    if !table.key.isEmpty { rows.append(["key", table.key.joined(separator: ", ")]) }
    if let column = table.versionColumn { rows.append(["version", column]) }
    let fields = Section.columns(table.fields.map { [$0.column, $0.type, notes(on: $0)] })
    rows += fields.enumerated().map { [$0 == 0 ? "fields" : "", $1] }
    rows += table.fields.flatMap { $0.model ?? [] }.uniqued().enumerated().map { [$0 == 0 ? "model" : "", $1] }
    let batches = table.batchesLeft.counting("batch", plural: "batches")
    rows.append(["rows", "\(table.rowsLeft.grouped) of \(table.rows.grouped) left, in \(batches)"])
    let sql = table.changes.flatMap { change in
      ["-- lock: \(change.lock)\(change.seconds.map { " (\($0.roughSeconds))" } ?? "")"]
        + (change.statements + change.followUp).flatMap(outline)
    }
    rows += sql.enumerated().map { [$0 == 0 ? "schema" : "", $1] }
    if let seconds = table.scrubSeconds { rows.append(["scrub", "locks it for \(seconds.roughSeconds)"]) }
    return Section.titled(table.table, Section.columns(rows))
  }

  /// The body of a trigger or a view would bury the rest.
  private func outline(of statement: String) -> [String] {
    let lines = (statement.hasSuffix(";") ? statement : statement + ";").indented(by: "")
    return lines.count <= 3 ? lines : [lines[0], "  … \(lines.count - 1) more lines; --json has them all"]
  }

  private func notes(on field: Plan.Field) -> String {
    [
      field.migration.map { "migration \($0)" } ?? "new", field.from.map { "from \($0)" },
      field.into.map { "into \($0)" }, field.isProven == true ? "the sample opens" : nil,
      field.indexColumn.map { "blind index in \($0)" }, field.when.map { "when \($0)" },
    ].compactMap(\.self).joined(separator: ", ")
  }

  private var disk: [String] {
    let needs = [
      (plan.disk.growth, "growth of the database"), (plan.disk.snapshot, "snapshot"),
      (plan.disk.scrub, "scrub, while it runs"), (plan.disk.log, "old rows and the write-ahead log, for a while"),
    ]
    return Section.titled("Disk, estimated", Section.columns(needs.filter { $0.0 > 0 }.map { [$0.0.byteSize, $0.1] }))
  }

  private var next: [Advice] {
    guard plan.blockers.isEmpty else { return [] }
    if direction == .rollback {
      return [plan.tables.isEmpty ? "Nothing to roll back." : "Next: the same command without --plan"]
    }
    if plan.tables.isEmpty { return ["Nothing to encrypt."] }
    let hasWork = plan.tables.contains { table in
      table.rowsLeft > 0 || !table.changes.isEmpty || table.fields.contains { $0.migration == nil }
    }
    if plan.needsPreparing {
      return [
        "Next: `\(command: .prepare)`; deploy an application that reads both forms and writes the new one; then `\(command: .run)`",
        "With no application running, `\(command: .run)` does it all, and `\(command: .run, .dryRun)` tries it.",
      ]
    }
    return hasWork
      ? ["Next: `\(command: .run)`, once every running build reads both forms; `\(command: .run, .dryRun)` tries it"]
      : ["No rows are left to encrypt.", "Next: `\(command: .status)` shows what is left to do"]
  }
}
