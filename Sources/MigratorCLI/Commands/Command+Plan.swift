import Discovery
import MigrationEngine

extension Command {
  static let plan = Command(
    name: "plan", summary: "show what a run would do, and what stands in its way",
    details: """
      Shows the rows and batches left, the schema changes with their locks, the disk needed, warnings and blockers. It
      writes nothing and needs no key; with one, it also checks what only the key can tell.

      The file of --queries is at most 16 MB, with a semicolon after each statement or a statement on each line. Nothing
      in it is run. pg_stat_statements is read with no flag, if the role may see the application's rows in it.

      The script of --sql is for one transaction. `run` adopts its changes, and a rollback leaves them to you. On a
      large Postgres table, build its indexes CONCURRENTLY, outside the transaction. A column that it has made text is
      sealed as text.
      """,
    flags: [.strict, .sql, .queries, .sample, .batchSize, .maxLock, .snapshotDirectory] + Flag.common,
    conflicts: [(.sql, .strict), (.sql, .queries), (.sql, .sample)],
    action: { context in
      let queries = try context.arguments.plan.queriesPath.map { try QueryReview.File(at: $0) }
      let database = try context.database(policy: .required, loadsKey: true)
      if context.arguments.plan.printsScript {
        try context.console.report(
          SchemaScript(changes: database.open(for: .planning) { try Preview(in: $0).script() }))
        return .done
      }
      let sample = try context.arguments.plan.sampleField.map { ($0, try StandardInput.line()) }
      let plan = try database.open(for: .planning) { database in
        var plan = try Preview(in: database).plan(queries: queries, sample: sample)
        if context.arguments.plan.isStrict { try Discovery.of(database).enforce(on: &plan) }
        return plan
      }
      return try context.console.report(plan, of: .run)
    })
}

struct PlanArguments {
  var isStrict = false
  var printsScript = false
  var queriesPath: String?
  var sampleField: String?
}

extension Flag {
  fileprivate static let strict = Flag(
    "--strict", help: "also block on a sensitive-looking column that the policy lacks"
  ) {
    $0.plan.isStrict = true
  }
  fileprivate static let sql = Flag("--sql", help: "print only the schema changes, as a script for your own migrations")
  { $0.plan.printsScript = true }
  fileprivate static let sample = Flag(
    "--sample", "FIELD", help: "prove its key and settings by a value on standard input"
  ) { $0.plan.sampleField = try $1.name() }
  fileprivate static let queries = Flag(
    "--queries", "FILE", help: "warn of the statements in it that ciphertext would break"
  ) {
    $0.plan.queriesPath = try $1.name()
  }
}
