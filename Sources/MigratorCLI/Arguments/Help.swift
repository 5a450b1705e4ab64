/// The pages of `--help`, made from the command table.
enum Help {
  private static let width = min(Terminal.outputWidth ?? 80, 80)
  /// With less room than this beside a term, its text goes below it.
  private static let narrowestText = 30

  /// Of one command, or a list of several.
  static func page(for commands: [Command]) -> [String] {
    commands.count == 1 ? page(for: commands[0]) : overview(of: commands)
  }

  private static func overview(of commands: [Command]) -> [String] {
    "Encrypts columns of a SQLite or Postgres database in batches, and can undo it.".wrapped(to: width)
      + ["", "Usage: migrator COMMAND [FLAGS]"]
      + section("Commands", commands.map { (($0.words + $0.operands).joined(separator: " "), $0.summary) })
      + section("Common flags", (Flag.common + [.help, .version]).map { ($0.usage, $0.help) })
      + section("Exit status", ExitStatus.allCases.map { (String($0.rawValue), $0.meaning) })
  }

  private static func page(for command: Command) -> [String] {
    let details: [String] = command.paragraphs.flatMap { [""] + $0.wrapped(to: width) }
    return ["Usage: \(command.usage)"] + details + section("Flags", command.flags.map { ($0.usage, $0.help) })
  }

  private static func section(_ title: String, _ entries: [(term: String, text: String)]) -> [String] {
    if entries.isEmpty { return [] }
    let margin = (entries.map(\.term.count).max() ?? 0) + 4
    return ["", "\(title):"] + entries.flatMap { entry("  " + $0.term, $0.text, margin: margin) }
  }

  private static func entry(_ term: String, _ text: String, margin: Int) -> [String] {
    if width - margin < narrowestText { return [term] + text.wrapped(to: width - 6).map { "      " + $0 } }
    return text.wrapped(to: width - margin).enumerated().map { ($0 == 0 ? term : "").padded(to: margin) + $1 }
  }
}
