import LibraryFormats

/// migrator(1), in the `man` macros of roff.
enum ManualPage {
  private static let example = [
    "migrator init --database app.sqlite", "migrator keygen --out app.key", "migrator plan",
    "migrator run --key-file app.key",
    "migrator verify --key-file app.key", "migrator rollback --key-file app.key",
  ]

  static var lines: [String] {
    // Neither hyphenated nor justified, so that a flag can be searched for and copied.
    var lines = [#".TH MIGRATOR 1 \#(Program.releaseDate) "migrator \#(Program.version)""#, ".nr HY 0", ".nh", ".ad l"]
    lines += [".SH NAME", #"migrator \- encrypt columns of a SQLite or Postgres database, and undo it"#]
    lines += [".SH SYNOPSIS", ".B migrator", ".I COMMAND", ".RI [ FLAGS ]"]
    lines += [".SH DESCRIPTION"] + prose(Conventions.paragraphs)
    lines += [".SH COMMANDS"] + Command.all.flatMap(section)
    lines += [".SH OPTIONS"] + [Flag.help, .version].flatMap(entry)
    lines += FlagGroup.all.flatMap { [".SS The \($0.name) flags"] + $0.flags.flatMap(entry) }
    lines += [".SH EXIT STATUS"] + ExitStatus.allCases.flatMap { entry(bold(String($0.rawValue)), $0.meaning) }
    lines += [".SH ENVIRONMENT", "An empty variable counts as unset."]
    lines += Conventions.variables.flatMap { entry(bold($0.name), $0.meaning) }
    lines += [".TP"] + FormatRegistry.keyVariables.flatMap { [bold($0), ".TQ"] }.dropLast()
    lines += [text(Conventions.librarySecrets)]
    lines += [".SH FILES"] + entry(bold(Context.defaultPolicyPath), "the policy, unless --policy names another")
    lines += [".SH EXAMPLES", ".nf"] + example.map(text) + [".fi"]
    lines += [".SH SEE ALSO", "The manual, with a tutorial and the policy's keys, is in"]
    return lines + [".I share/doc/migrator", "under the prefix of the installation."]
  }

  private static func section(for command: Command) -> [String] {
    let groups = command.flagGroups.map(\.name)
    var lines = [".SS " + text(command.usage)] + prose(command.paragraphs)
    if !groups.isEmpty { lines += [".PP", "It takes the \(groups.joined(separator: " and ")) flags."] }
    return lines + command.ownFlags.flatMap(entry)
  }

  private static func prose(_ paragraphs: [String]) -> [String] {
    Array(paragraphs.flatMap { [".PP", text($0)] }.dropFirst())
  }

  private static func entry(for flag: Flag) -> [String] {
    entry(bold(flag.name) + (flag.placeholder.map { #" \fI\#(text($0))\fR"# } ?? ""), flag.help)
  }

  private static func entry(_ term: String, _ meaning: String) -> [String] { [".TP", term, text(meaning)] }

  private static func bold(_ term: String) -> String { #"\fB\#(text(term))\fR"# }

  /// One line that roff prints as it stands, with what is between backticks in bold.
  private static func text(_ source: String) -> String {
    let escaped = source.split(whereSeparator: \.isWhitespace).joined(separator: " ")
      .replacing(#"\"#, with: #"\e"#).replacing("-", with: #"\-"#).replacing("'", with: #"\(aq"#)
    let pieces = escaped.split(separator: "`", omittingEmptySubsequences: false).enumerated()
    return (escaped.hasPrefix(".") ? #"\&"# : "")
      + pieces.map { $0.isMultiple(of: 2) ? String($1) : #"\fB\#($1)\fR"# }.joined()
  }
}
