import MigrationEngine

@main
enum Program {
  static let version = "0.2.0"
  /// Of this version, for the man page.
  static let releaseDate = "2026-12-31"

  static func main() {
    ProcessSetup.apply()
    exit(run(Invocation(Array(CommandLine.arguments.dropFirst()))).rawValue)
  }

  private static func run(_ invocation: Invocation) -> ExitStatus {
    let environment = Environment(ProcessInfo.processInfo.environment)
    let stop = StopRequest()
    let request = Result { try invocation.request() }
    var phrasing = FlagPhrasing()
    if case .success(.perform(_, let arguments)) = request { phrasing = FlagPhrasing(pointingAs: arguments) }
    let console = Console(format: invocation.format, phrasing: phrasing, terminal: Terminal(environment), stop: stop)
    defer { console.showWarnings() }
    do {
      switch try request.get() {
      case .version: try console.print(["migrator \(version)"])
      case .help(let commands): try console.print(Help.page(for: commands))
      case .perform(let command, let arguments):
        let context = Context(arguments: arguments, environment: environment, console: console, stop: stop)
        return try PreferenceCommands(command, in: context)?.perform() ?? command.action(context)
      }
      return .done
    } catch {
      return console.fail(MigrationError(error))
    }
  }
}
