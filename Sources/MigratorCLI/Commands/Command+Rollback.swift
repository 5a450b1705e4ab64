import MigrationEngine

extension Command {
  static let rollback = Command(
    name: "rollback", summary: "decrypt in place and restore the schema",
    details: """
      Undoes the latest migration, finished or not, and keeps what the application has written since. It resumes by
      itself and needs no policy. Typed twice, it does nothing more: older migrations need --migration or --all.

      It works after `finalize` too, and asks you to add a dropped column back first. A full rollback removes the
      owners' keys that are under the main key, and then user_keys if a run made it and it is empty; --forget keeps
      them, and leaves locked and forgotten values as they are. With --owner it leaves the schema.

      Slots and their key outlast a rollback. --purge removes them, so export the key first if a file or an export still
      needs it. --restore-damaged puts back a value as it was at the snapshot, and only where the row is sure to be the
      same one.
      """,
    flags: [
      .migration, .all, .table, .plan, .purge, .keepSchema,
      Flag("--accept-misplaced", help: "decrypt values that are bound to another column or row") {
        $0.consent.acceptsMisplaced = true
      },
      .restoreDamaged,
      .assumePlaintext, .prefer,
      Flag("--forget", help: "also stop tracking what cannot be restored") { $0.consent.forgets = true },
      .forgetMissing, .ignoreUnlisted, .owner,
      .maxLock, .snapshotDirectory, .jobs,
    ] + Flag.pacing + Flag.common,
    conflicts: [
      (.all, .migration), (.purge, .migration), (.purge, .table), (.plan, .maxBatches), (.forgetMissing, .all),
      (.forgetMissing, .migration), (.keepSchema, .purge), (.keepSchema, .plan), (.keepSchema, .forgetMissing),
    ] + [.keepSchema, .migration, .table, .plan, .purge, .forgetMissing, .restoreDamaged].map { (.owner, $0) },
    streamsEvents: { !$0.contains(Flag.plan.name) },
    action: { context in
      let options = context.arguments.rollbackOptions()
      if context.arguments.isDryRun {
        let plan = try context.database(policy: .optional, loadsKey: false).open(for: .reading) {
          try Rollback(options, in: $0).plan()
        }
        return try context.console.report(plan, of: .rollback)
      }
      let database = try context.watchedDatabase(policy: .optional)
      return context.console.finish(try database.open(for: .writing) { try Rollback(options, in: $0).perform() })
    })
}

extension Arguments {
  fileprivate func rollbackOptions() -> Rollback.Options {
    var options = rollback
    options.owner = owner
    options.consent = consent
    options.ignoresUnlisted = ignoresUnlisted
    return options
  }
}

extension Flag {
  fileprivate static let migration = Flag("--migration", "ID", help: "undo this migration; `status` lists them") {
    $0.rollback.migrations = .one(try $1.integer(in: 1...FlagValue.largestCount))
  }
  fileprivate static let all = Flag("--all", help: "undo every migration") { $0.rollback.migrations = .all }
  fileprivate static let table = Flag("--table", "TABLE", help: "only this table; may be repeated", isRepeatable: true)
  {
    $0.rollback.tables.append(try $1.name())
  }
  fileprivate static let forgetMissing = Flag(
    "--forget-missing", help: "only stop tracking dropped tables and columns; decrypt nothing"
  ) {
    $0.consent.forgets = true
    $0.rollback.isOfMissingFields = true
  }
  fileprivate static let keepSchema = Flag(
    "--keep-schema", help: "decrypt, and leave the columns for an application that names them"
  ) {
    $0.rollback.keepsSchema = true
  }
  fileprivate static let restoreDamaged = Flag("--restore-damaged", help: "take damaged values from the snapshot") {
    $0.rollback.restoresDamaged = true
  }
  fileprivate static let plan = Flag("--plan", help: "show what it would do; needs no key") { $0.isDryRun = true }
  fileprivate static let purge = Flag(
    "--purge", help: "with --all: remove migrator's state, wrapped keys and snapshots too"
  ) {
    $0.rollback.purges = true
  }
}
