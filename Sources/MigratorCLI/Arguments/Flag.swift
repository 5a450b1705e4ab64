/// One flag: how it is typed, what help says, and what it sets. A name takes a value in every command or in none,
/// since flags may come before the command.
struct Flag: Sendable {
  /// With its dashes.
  let name: String
  /// Stands for the value in help; nil if it takes none. `Candidates` knows those that stand for paths.
  let placeholder: String?
  /// The values to complete, if there are only a few.
  let choices: [String]
  let help: String
  let isRepeatable: Bool
  let apply: @Sendable (inout Arguments, FlagValue) throws -> Void

  init(_ name: String, help: String, apply: @escaping @Sendable (inout Arguments) -> Void = { _ in }) {
    self.name = name
    placeholder = nil
    choices = []
    self.help = help
    isRepeatable = false
    self.apply = { arguments, _ in apply(&arguments) }
  }

  init(
    _ name: String, _ placeholder: String, choices: [String] = [], help: String, isRepeatable: Bool = false,
    apply: @escaping @Sendable (inout Arguments, FlagValue) throws -> Void
  ) {
    self.name = name
    self.placeholder = placeholder
    self.help = help
    self.isRepeatable = isRepeatable
    self.choices = choices
    self.apply = apply
  }

  var usage: String { placeholder.map { "\(name) \($0)" } ?? name }
}
