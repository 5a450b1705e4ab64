import MigrationEngine
import Wording

/// What `verify` found, for people. Its warnings were shown as they came.
struct VerificationReport {
  let result: Verification
  let phrasing: FlagPhrasing

  var lines: [String] {
    result.tables.flatMap { Section.titled(title(of: $0), fields(of: $0)).dropFirst() + [""] }
      + SummaryReport(summary: result.summary, phrasing: phrasing).lines
  }

  private func title(of table: Verification.Table) -> String {
    let changed = table.rowsDifferingFromSnapshot.map { ", \($0.grouped) changed since the snapshot" } ?? ""
    return "\(table.table): \(table.rows.counting("row"))\(changed)"
  }

  private func fields(of table: Verification.Table) -> [String] {
    let outcomes = Outcome.all.filter { $0 != .status(.null) } + [.status(.null)]
    return Section.columns(table.fields.map { [$0.column, $0.counts.listing(outcomes)] })
  }
}
