import MigrationEngine
import MigratorKit

extension Command {
  static let finalize = Command(
    name: "finalize", summary: "empty plaintext twins, scrub, and delete snapshots",
    details: """
      Verifies, empties the plaintext beside each twin column, scrubs old plaintext, and deletes the snapshots.
      On Postgres the scrub locks each table, for at most --max-lock.
      """,
    flags: [
      .yes(to: "confirm it; required"), .prefer,
      Flag("--drop-columns", help: "drop the emptied plaintext columns") { $0.options.dropsColumns = true },
      .scrub, .noScrub, .maxLock, .snapshotDirectory, .jobs,
    ] + Flag.pacing + Flag.common,
    conflicts: [(.scrub, .noScrub)],
    streamsEvents: { _ in true },
    action: { context in context.console.finish(try context.walkingMigrator(policy: .optional).finalize()) })
}
