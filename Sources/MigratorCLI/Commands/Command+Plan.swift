import Discovery
import MigrationEngine

extension Command {
  static let plan = Command(
    name: "plan", summary: "show what a run would do, and what stands in its way",
    details: """
      Shows the rows and batches left, the schema changes with their locks, the disk needed, warnings and blockers.
      It writes nothing and needs no key; with one, it also checks what only the key can tell.
      """,
    flags: [.strict, .batchSize, .snapshotDirectory] + Flag.common,
    action: { context in
      let plan = try context.database(policy: .required, loadsKey: true).open(for: .planning) { database in
        var plan = try Preview(in: database).plan()
        if context.arguments.isStrict { try Discovery.of(database).enforce(on: &plan) }
        return plan
      }
      return try context.console.report(plan, of: .run)
    })
}

extension Flag {
  fileprivate static let strict = Flag(
    "--strict", help: "also block on a sensitive-looking column that the policy lacks"
  ) {
    $0.isStrict = true
  }
}
