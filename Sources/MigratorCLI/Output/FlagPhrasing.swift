import Wording

/// Spells advice as commands and flags.
///
/// In text, a suggested command also gets the flags by which this one was pointed at a database: pasted without them, it
/// would act on whichever database `migrator.yaml` names. So advice about another database, or about repeating a
/// command that may have other flags, names no operation.
struct FlagPhrasing: Phrasing {
  let isForOperator = true
  private var target: [(name: String, value: String)] = []

  init() {}

  init(pointingAs arguments: Arguments) {
    if let path = arguments.policyPath { target.append((Flag.policy.name, path.shellWord)) }
    if let database = arguments.database {
      target.append((Flag.database.name, database.looksLikeConnectionString ? "URL" : database.shellWord))
    }
  }

  func spell(_ operation: Operation, with options: [Option]) -> String {
    let command = Command.all.first { $0.name == operation.rawValue }
    let pointers = target.filter { command?[flag: $0.name] != nil }.map { "\($0.name) \($0.value)" }
    return (["migrator", operation.rawValue] + pointers + options.map(spell)).joined(separator: " ")
  }

  func spell(_ option: Option) -> String {
    if let variable = Self.variables[option.name] { return variable }
    let flag = "--" + option.name.replacing(" ", with: "-")
    return option.value.map { "\(flag) \($0)" } ?? flag
  }

  private static let variables = [
    Option.keyVariable.name: "MIGRATOR_KEY", Option.passphraseVariable.name: "MIGRATOR_PASSPHRASE",
    Option.databaseVariable.name: "MIGRATOR_DATABASE",
  ]
}
