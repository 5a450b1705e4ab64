extension Command {
  static let completions = Command(
    name: "completions", operands: ["SHELL"], choices: Shell.allCases.map(\.rawValue),
    summary: "print a completion script for bash, zsh or fish",
    details: """
      Prints a script that completes commands, flags and their values in SHELL: bash (4 or later), zsh or fish. `make
      install` and the packages put it in place. Under a prefix that the shell does not search, load it with `source
      <(migrator completions bash)`, the same for zsh after compinit, or `migrator completions fish | source`.
      """,
    flags: [],
    action: { context in
      let shell: Shell = try FlagValue(flag: "`completions`", text: context.arguments.operands[0]).choice()
      try context.console.print(
        shell.completions.split(separator: "\n", omittingEmptySubsequences: false).map(String.init))
      return .done
    })
}
