import MigrationEngine

extension Command {
  static let lookup = Command(
    name: "lookup", operands: ["TABLE.FIELD"], summary: "print the blind index of a value on standard input",
    details: """
      Reads one line from standard input, and prints the text to search for in the field's blind index. The line is
      UTF-8 of up to 1 MB; its line end and a byte order mark are not part of the value.
      """,
    flags: Flag.common,
    action: { context in
      let database = try context.database(policy: .optional, loadsKey: true)
      if StandardInput.isTerminal { context.console.note("type the value, then Enter") }
      let value = try StandardInput.line()
      let index = try database.open(for: .reading) {
        try Lookup(in: $0).index(of: value, in: context.arguments.operands[0])
      }
      try context.console.report(["index": index]) { [index] }
      return .done
    })
}
