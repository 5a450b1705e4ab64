import MigrationEngine
import MigrationPolicy
import MigratorSQLite
import Preferences
import Secrets
import Wording

/// `plan`, `run`, `status`, `verify`, `finalize` and `rollback`, for a policy whose database is a property list.
struct PreferenceCommands {
  private static let names = ["plan", "run", "status", "verify", "finalize", "rollback"]

  private let name: String
  private let context: Context
  private let move: PreferenceMove

  private var arguments: Arguments { context.arguments }

  /// Nil for any other command or policy.
  init?(_ command: Command, in context: Context) throws {
    guard Self.names.contains(command.name), let policy = (try? context.givenPolicy())?.preferences else { return nil }
    let database =
      try ["plan", "status"].contains(command.name)
      ? context.database(policy: .required, loadsKey: false) : context.watchedDatabase(policy: .required)
    guard let path = database.location.path, context.arguments.owner == nil else {
      throw MigrationError(
        .usage, "a policy of `preferences` is for a property list, which has no owners",
        hint: "name one with --database")
    }
    name = command.name
    self.context = context
    move = PreferenceMove(
      policy, from: PropertyListFile(at: path), to: SystemSecretStore(),
      snapshotDirectory: database.setup.snapshotDirectory ?? path + ".snapshots", database.setup)
  }

  func perform() throws -> ExitStatus {
    if name == "plan" || name == "status" { return try show(move.survey(asksKeychain: name == "plan")) }
    if arguments.isDryRun {
      let survey = try move.survey(asksKeychain: name == "run")
      try survey.blockers.requireNone()
      return context.console.finish(
        Summary(.done, "\(survey.secretsLeft.counting("secret")) in the preferences; nothing was changed"))
    }
    switch name {
    case "run":
      for warning in try move.survey(asksKeychain: false).warnings { context.console.show(.warning(warning)) }
      return context.console.finish(try move.run(takesSnapshot: arguments.run.takesSnapshot))
    case "verify":
      return context.console.finish(try move.verify())
    case "finalize":
      guard arguments.isConfirmed else {
        throw MigrationError(.usage, "finalize deletes the snapshot", hint: "add --yes")
      }
      return context.console.finish(try move.finalize())
    default:
      return context.console.finish(
        try move.rollback(restoresLost: arguments.rollback.restoresDamaged, forgetsLost: arguments.consent.forgets))
    }
  }

  private func show(_ survey: PreferenceMove.Survey) throws -> ExitStatus {
    let phrasing = context.console.phrasing
    try context.console.report(survey) {
      [
        "\(survey.database) has \(survey.secretsLeft.counting("secret")) to move to the keychain, under \(survey.service)."
      ]
        + Section.findings("Warnings", survey.warnings, in: phrasing)
        + Section.findings("Blockers", survey.blockers, in: phrasing)
        + (survey.blockers.isEmpty
          ? [("Next: `\(command: survey.isDone ? .verify : .run)`" as Advice).text(in: phrasing)] : [])
    }
    return survey.blockers.isEmpty || name == "status" ? .done : .blocked
  }
}
