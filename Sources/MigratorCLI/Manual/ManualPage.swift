import LibraryFormats

/// migrator(1), in the `man` macros of roff.
enum ManualPage {
  private static let flagGroups = [(name: "common", flags: Flag.common), (name: "pacing", flags: Flag.pacing)]

  private static let description = [
    """
    migrator turns the columns that a policy names into AES-256-GCM ciphertext, in batches that each commit with a
    checkpoint. If it is stopped or killed, the same command goes on from the last batch. `rollback` gives back the
    values and the schema.
    """,
    "Flags go before or after the command, as `--flag value` or `--flag=value`.",
  ]

  private static let variables = [
    ("MIGRATOR_DATABASE", "the database, unless --database is given; it wins over the policy's"),
    (KeySource.variableName, "the key: 32 bytes as base64 or hex"),
    ("MIGRATOR_KEY_COMMAND", "a shell command that prints the key"),
    ("MIGRATOR_PASSPHRASE", "a passphrase that opens the key in the database"),
    ("MIGRATOR_NEW_PASSPHRASE", "the passphrase that a `keys` command sets"),
    ("MIGRATOR_RECOVERY_CODE", "a recovery code, for `keys recover` and `import --recovery-code`"),
    ("PG*", "libpq's settings, such as PGPASSWORD and PGSSLMODE"),
    ("NO_COLOR", "turns colour off"),
    ("TERM", "if it is `dumb`, there is no colour and no progress bar"),
  ]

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
    lines += [".SH DESCRIPTION"] + description.map { [text($0)] }.joined(separator: [".PP"])
    lines += [".SH COMMANDS"] + Command.all.flatMap(section)
    lines += [".SH OPTIONS"] + [Flag.help, .version].flatMap(entry)
    lines += flagGroups.flatMap { [".SS The \($0.name) flags"] + $0.flags.flatMap(entry) }
    lines += [".SH EXIT STATUS"] + ExitStatus.allCases.flatMap { entry(bold(String($0.rawValue)), $0.meaning) }
    lines += [".SH ENVIRONMENT", "An empty variable counts as unset."] + variables.flatMap { entry(bold($0), $1) }
    lines += [".TP"] + FormatRegistry.keyVariables.flatMap { [bold($0), ".TQ"] }.dropLast()
    lines += ["the application's secrets, for fields in the lockbox, prisma and rails formats"]
    lines += [".SH FILES"] + entry(bold(Context.defaultPolicyPath), "the policy, unless --policy names another")
    lines += [".SH EXAMPLES", ".nf"] + example.map(text) + [".fi"]
    lines += [".SH SEE ALSO", "The policy's keys, a runbook and the stored formats are described in"]
    return lines + [".I share/doc/migrator", "under the prefix of the installation."]
  }

  private static func section(for command: Command) -> [String] {
    // A command may give a shared flag its own meaning, and then lists it itself.
    func isSame(_ one: Flag, _ other: Flag) -> Bool { one.name == other.name && one.help == other.help }
    let groups = flagGroups.filter { $0.flags.allSatisfy { flag in command.flags.contains { isSame($0, flag) } } }
    let own = command.flags.filter { flag in !groups.flatMap(\.flags).contains { isSame($0, flag) } }
    let shared = groups.isEmpty ? [] : ["It takes the \(groups.map(\.name).joined(separator: " and ")) flags."]
    return [".SS " + text(command.usage), text(command.details)] + shared + own.flatMap(entry)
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
