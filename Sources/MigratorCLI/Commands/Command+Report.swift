import Audit
import MigrationEngine
import Wording

/// The flags of `report`.
struct ReportArguments {
  enum Format: String, CaseIterable {
    case markdown, json, html
  }

  var format: Format?
  var verifies = false
}

extension Command {
  static let report = Command(
    name: "report", summary: "write the evidence for an audit, as Markdown, JSON or HTML",
    details: """
      Writes a verdict, each field's coverage, what looks sensitive and is still plaintext, the keys, the scrub, the
      snapshots, what is out of reach and the history to standard output. The verdict is not `encrypted` while the
      policy has not reviewed such a column. It changes nothing, works during a run, and needs no key; with one, it also
      searches for copies. Its counts are those that the last run recorded, unless --verify takes new ones. It exits 0
      whatever the verdict, or with --verify as `verify` does.
      """,
    flags: [.reportFormat, .reportVerify, .snapshotDirectory] + Flag.pacing + Flag.common,
    action: { context in
      let format = context.arguments.report.format
      let verifies = context.arguments.report.verifies
      guard context.console.format == .text || (format ?? .json) == .json else {
        throw MigrationError(.usage, "--json cannot be used with another --format", hint: "leave one out")
      }
      let database =
        try verifies ? context.watchedDatabase(policy: .optional) : context.database(policy: .optional, loadsKey: true)
      let evidence = try database.countingPages().open(for: .reading) {
        try Auditor(in: $0).evidence(version: Program.version, verifies: verifies)
      }
      try context.console.report(evidence) { format == .html ? evidence.html : evidence.markdown }
      guard let check = evidence.verification else { return .done }
      context.console.explain(Summary(check.status, check.message, hint: check.hint))
      return ExitStatus(check.status)
    })
}

extension Flag {
  static let reportFormat = Flag(
    "--format", "FORMAT", choices: ReportArguments.Format.allCases.map(\.rawValue),
    help: "markdown (the default), json or html"
  ) {
    $0.report.format = try $1.choice()
  }
  fileprivate static let reportVerify = Flag(
    "--verify", help: "authenticate every value now, with the key, and exit as `verify` does"
  ) { $0.report.verifies = true }
}
