/// A row of the table that parsing, help, the man page, the reference and completions are made from.
struct Command: Sendable {
  static let all: [Command] =
    [
      .initialize, .keygen, .plan, .prepare, .run, .status, .verify, .report, .rollback, .finalize, .rotate, .lookup,
      .encrypt,
      .decrypt, .export, .import, .backup, .restore,
    ] + keys + [.completions, .manual]

  /// The words that select it, with a space between those of a nested command.
  var name: String
  /// The placeholders of its operands, which are all required.
  var operands: [String] = []
  /// The values to complete for an operand, if there are only a few.
  var choices: [String] = []
  var summary: String
  /// An empty line starts a new paragraph.
  var details: String
  var flags: [Flag]
  /// Pairs of flags that contradict each other.
  var conflicts: [(Flag, Flag)] = []
  /// Whether --json gives events rather than one object, given the names of the flags that were typed.
  var streamsEvents: @Sendable (Set<String>) -> Bool = { _ in false }
  var action: @Sendable (Context) throws -> ExitStatus

  var words: [String] { name.split(separator: " ").map(String.init) }
  var usage: String { (["migrator", name] + operands + (flags.isEmpty ? [] : ["[FLAGS]"])).joined(separator: " ") }
  var paragraphs: [String] { details.paragraphs }

  subscript(flag name: String) -> Flag? { flags.first { $0.name == name } }
}
