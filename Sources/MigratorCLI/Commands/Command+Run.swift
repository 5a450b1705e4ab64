import MigrationEngine

extension Command {
  static let run = Command(
    name: "run", summary: "encrypt the policy's fields; resumes by itself",
    details: """
      Takes an encrypted snapshot, prepares the schema, encrypts in batches, validates every value and scrubs old
      plaintext. Stop it at any time: the same command goes on from the last batch.

      A misplaced, damaged or foreign value, or one that a constraint refuses, is left alone and named by its row's key.
      The other rows are finished, and the exit status is 1. If plaintext keeps arriving, it makes three more passes and
      exits 4.

      A dry run needs a key only if the database holds ciphertext, and makes up any library's key that is not set. On
      Postgres it needs --yes above 100,000 rows.

      With --owner it keeps no checkpoint and takes no snapshot. It needs the main key too for a field with `lookup`, or
      for a policy that the operator has not yet run.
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
