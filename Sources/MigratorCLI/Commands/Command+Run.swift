import MigrationEngine
import MigratorKit

extension Command {
  static let run = Command(
    name: "run", summary: "encrypt the policy's fields; resumes by itself",
    details: """
      Takes an encrypted snapshot, prepares the schema, encrypts in batches, validates every value and scrubs old
      plaintext. Stop it at any time: the same command goes on from the last batch.
      """,
    flags: [
      .dryRun, .yes(to: "allow a large Postgres dry run, which holds its locks to the end"), .noSnapshot, .scrub,
      .noScrub, .maxLock, .assumePlaintext, .prefer, .owner, .snapshotDirectory, .jobs,
    ] + Flag.pacing + Flag.common,
    conflicts: [(.scrub, .noScrub), (.dryRun, .maxBatches), (.dryRun, .scrub), (.dryRun, .owner)],
    streamsEvents: { _ in true },
    action: { context in
      let migrator = try context.walkingMigrator(policy: .required)
      if context.arguments.isDryRun { return context.console.finish(try migrator.dryRun()) }
      let given = context.arguments.options
      let options = Migrator.RunOptions(sweeps: true, takesSnapshot: given.takesSnapshot, scrubs: given.scrubs)
      return context.console.finish(try context.outcome { try await migrator.run(options).detail })
    })
}

extension Flag {
  fileprivate static let dryRun = Flag("--dry-run", help: "run, roll back and compare; leave the database as it was") {
    $0.isDryRun = true
  }
  fileprivate static let noSnapshot = Flag("--no-snapshot", help: "take no snapshot") {
    $0.options.takesSnapshot = false
  }
}
