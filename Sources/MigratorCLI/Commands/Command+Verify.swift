import MigrationEngine
import MigratorKit

extension Command {
  static let verify = Command(
    name: "verify", summary: "authenticate every encrypted value, and find plaintext",
    details: """
      Reads and authenticates every protected value, names the rows with a fault, and counts those that differ from
      the snapshot. It writes nothing and needs no policy.
      """,
    flags: [.copies, .owner, .snapshotDirectory] + Flag.pacing + Flag.common,
    conflicts: [(.copies, .owner)],
    action: { context in
      let migrator = try context.walkingMigrator(policy: .optional)
      let result = try context.outcome { try await migrator.verify().detail }
      try context.console.advise(result) { VerificationReport(result: result).lines }
      context.console.explain(result.summary)
      return ExitStatus(result.status)
    })
}

extension Flag {
  fileprivate static let copies = Flag(
    "--copies", help: "also read every other column, for copies of the fields' values"
  ) {
    $0.options.seeksCopies = true
  }
}
