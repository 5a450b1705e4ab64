import MigrationEngine
import Wording

extension Command {
  static let finalize = Command(
    name: "finalize", summary: "empty plaintext twins, scrub, and delete snapshots",
    details: """
      Verifies, empties the plaintext beside each twin column, scrubs old plaintext, and deletes the snapshots. On
      Postgres the scrub locks each table, for at most --max-lock.

      It exits 1 while plaintext remains in a field, beside a twin or in a copy; after a rollback of everything, it only
      warns. With --owner it empties that owner's plaintext, once the operator has run `run --prefer ciphertext`, and
      deletes no snapshot.
      """,
    flags: [
      .yes(to: "confirm it; required"), .prefer,
      Flag("--drop-columns", help: "drop the emptied plaintext columns") { $0.finalize.dropsColumns = true },
      .owner, .scrub, .noScrub, .maxLock, .snapshotDirectory, .jobs,
    ] + Flag.pacing + Flag.common,
    conflicts: [(.scrub, .noScrub)],
    streamsEvents: { _ in true },
    action: { context in
      var options = context.arguments.finalize
      options.owner = context.arguments.owner
      options.prefer = context.arguments.consent.prefer
      options.scrub = context.arguments.scrub
      let summary = try context.watchedDatabase(policy: .optional).open(for: .writing) { database in
        guard context.arguments.isConfirmed else {
          throw MigrationError(
            .usage, "finalize empties plaintext twins, locks the tables to scrub them, and deletes the snapshots",
            hint: "make sure that the key is backed up, then add --yes")
        }
        return try Finalize(options, in: database).perform()
      }
      return context.console.finish(summary)
    })
}
