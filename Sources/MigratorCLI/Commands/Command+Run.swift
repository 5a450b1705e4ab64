import MigrationEngine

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
      var options = context.arguments.run
      options.owner = context.arguments.owner
      options.scrub = context.arguments.scrub
      options.consent = context.arguments.consent
      let database = try context.watchedDatabase(policy: .required)
      if context.arguments.isDryRun {
        return context.console.finish(
          try database.location.dryRun(options, database.setup, isConfirmed: context.arguments.isConfirmed))
      }
      return context.console.finish(try database.open(for: .writing) { try Run(options, in: $0).perform() })
    })
}

extension Flag {
  fileprivate static let dryRun = Flag("--dry-run", help: "run, roll back and compare; leave the database as it was") {
    $0.isDryRun = true
  }
  fileprivate static let noSnapshot = Flag("--no-snapshot", help: "take no snapshot") {
    $0.run.takesSnapshot = false
  }
}
