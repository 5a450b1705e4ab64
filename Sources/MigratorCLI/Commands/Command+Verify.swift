import MigrationEngine

extension Command {
  static let verify = Command(
    name: "verify", summary: "authenticate every encrypted value, and find plaintext",
    details: """
      Reads and authenticates every protected value, names the rows with a fault, and counts those that differ from the
      snapshot. It needs no policy, and writes nothing but a failure into the history.

      It also exits 1 if the policy lists plaintext that no run has reached, or if a table has lost its guard or the
      index on a blind index. A row that differs from the snapshot is no fault. It keeps no checkpoint, and starts over
      if it is stopped.
      """,
    flags: [.copies, .owner, .snapshotDirectory] + Flag.pacing + Flag.common,
    conflicts: [(.copies, .owner)],
    action: { context in
      var options = context.arguments.verify
      options.owner = context.arguments.owner
      let result = try context.watchedDatabase(policy: .optional).countingPages().open(for: .reading) {
        try Verify(options, in: $0).perform()
      }
      try context.console.report(result) {
        VerificationReport(result: result, phrasing: context.console.phrasing).lines
      }
      context.console.explain(result.summary)
      return ExitStatus(result.status)
    })
}

extension Flag {
  fileprivate static let copies = Flag(
    "--copies", help: "also read every other column, for copies of the fields' values"
  ) {
    $0.verify.seeksCopies = true
  }
}
