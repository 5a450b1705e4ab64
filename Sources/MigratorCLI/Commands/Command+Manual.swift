extension Command {
  static let manual = Command(
    name: "manual", summary: "print the man page",
    details: "Prints the man page as roff. To read it without installing it: `migrator manual | man -l -`.",
    flags: [
      Flag("--markdown", help: "print the reference of commands, flags and codes instead") { $0.printsMarkdown = true }
    ],
    action: { context in
      try context.console.print(context.arguments.printsMarkdown ? ReferencePage.lines : ManualPage.lines)
      return .done
    })
}
