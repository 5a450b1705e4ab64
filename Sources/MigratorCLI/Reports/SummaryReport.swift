import MigrationEngine

/// The closing words on standard output. Why a command failed or stopped goes to standard error instead.
struct SummaryReport {
  let summary: Summary
  let phrasing: FlagPhrasing

  var lines: [String] {
    let problems = Section.problems(summary.problems, counts: summary.counts)
    var closing: [String] = []
    if summary.status == .done {
      closing = [summary.message.sentence] + (summary.hint.map { ["Next: \($0.text(in: phrasing))"] } ?? [])
    }
    return problems.isEmpty ? closing : problems.dropFirst() + [""] + closing
  }
}
