import MigrationEngine

extension Command {
  static let prepare = Command(
    name: "prepare", summary: "make the run's schema changes, and encrypt nothing",
    details: """
      Widens columns, and adds the version, twin and index columns, so that an application which writes ciphertext can
      be deployed before the run. `rollback` undoes it. Whatever would block the run blocks this too. The policy may
      still change afterwards.
      """,
    flags: [.assumePlaintext, .maxWait, .maxLock] + Flag.common,
    streamsEvents: { _ in true },
    action: { context in
      var options = Run.Options()
      options.consent = context.arguments.consent
      let database = try context.watchedDatabase(policy: .required)
      return context.console.finish(try database.open(for: .writing) { try Run(options, in: $0).prepareOnly() })
    })
}
