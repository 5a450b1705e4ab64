import MigrationEngine
import Wording

/// A command line, split into words and flags. Splitting never fails, so even a usage error gets the format asked for.
/// No error repeats a word or a value: it may be a key, a URL or plaintext in the wrong place.
struct Invocation {
  enum Request {
    case version
    case help([Command])
    case perform(Command, Arguments)
  }

  private static let knownFlags = [Flag.help, .version] + Command.all.flatMap(\.flags)

  private var words: [String] = []
  private var flags: [(name: String, value: String?)] = []
  private var asksForHelp = false

  init(_ arguments: [String]) {
    var rest = arguments[...]
    while let argument = rest.popFirst() {
      if argument == "--" {
        words += rest
        break
      } else if argument == "-h" || argument == Flag.help.name {
        asksForHelp = true
      } else if !argument.hasPrefix("-") || argument == "-" {
        words.append(argument)
      } else if let equals = argument.firstIndex(of: "=") {
        flags.append((String(argument[..<equals]), String(argument[equals...].dropFirst())))
      } else {
        let takesValue = Self.knownFlags.contains { $0.name == argument && $0.placeholder != nil }
        // A forgotten value must not swallow the next flag, which could be --dry-run.
        flags.append((argument, takesValue && rest.first?.hasPrefix("--") == false ? rest.popFirst() : nil))
      }
    }
    if words.first == "help" {
      asksForHelp = true
      words.removeFirst()
    }
  }

  private var names: Set<String> { Set(flags.map(\.name)) }

  private var command: Command? {
    Command.all.filter { words.starts(with: $0.words) }.max { $0.words.count < $1.words.count }
  }

  var format: Console.Format {
    let namesJSON = flags.contains { $0 == (Flag.reportFormat.name, ReportArguments.Format.json.rawValue) }
    guard names.contains(Flag.json.name) || namesJSON else { return .text }
    return command?.streamsEvents(names) == true ? .events : .object
  }

  func request() throws -> Request {
    let meant = command.map { [$0] } ?? Command.all.filter { $0.words.starts(with: words) }
    if asksForHelp, !meant.isEmpty { return .help(meant) }
    if names.contains(Flag.version.name) || words == ["version"] { return .version }
    // An unknown flag comes first, since its value may have been taken for the command.
    if let unknown = flags.first(where: { flag in !Self.knownFlags.contains { $0.name == flag.name } }) {
      throw unknownFlag(unknown.name)
    }
    guard let command else { throw unknownCommand }
    var arguments = try arguments(of: command)
    arguments.operands = try operands(of: command)
    return .perform(command, arguments)
  }

  private func arguments(of command: Command) throws -> Arguments {
    var arguments = Arguments()
    var given: [String: String] = [:]
    for (name, value) in flags {
      guard let flag = command[flag: name] else { throw misplacedFlag(name, in: command) }
      if flag.placeholder == nil, value != nil { throw usage("\(name) takes no value") }
      let text = value ?? ""
      if flag.placeholder != nil, text.isEmpty { throw usage("\(name) needs a value", hint: "write \(flag.usage)") }
      if let earlier = given.updateValue(text, forKey: name), earlier != text, !flag.isRepeatable {
        throw usage("\(name) is given twice, with different values", hint: "leave one out")
      }
      try flag.apply(&arguments, FlagValue(flag: name, text: text))
    }
    for (one, other) in command.conflicts where given[one.name] != nil && given[other.name] != nil {
      throw usage("\(one.name) cannot be used with \(other.name)", hint: "leave one out")
    }
    return arguments
  }

  private func operands(of command: Command) throws(MigrationError) -> [String] {
    let operands = Array(words.dropFirst(command.words.count))
    if operands.count == command.operands.count { return operands }
    let expected = command.operands.joined(separator: " ")
    let excess = expected.isEmpty ? "takes no operand" : "takes no operand but \(expected)"
    let fault = operands.count < command.operands.count ? "needs \(expected)" : excess
    let mayBeDatabase = expected.isEmpty && command[flag: Flag.database.name] != nil
    throw usage(
      "`\(command.name)` \(fault)",
      hint: mayBeDatabase ? "a database goes after --database, and a policy after --policy" : nil)
  }

  private var unknownCommand: MigrationError {
    guard let first = words.first else { return usage("no command was given") }
    let nested = Command.all.filter { $0.words.first == first }.map(\.name)
    if words.count == 1, !nested.isEmpty {
      return usage("`\(first)` needs a second word", hint: "`migrator help \(first)` lists them")
    }
    let hint =
      nested.isEmpty
      ? Spelling.hint(for: first, among: Command.all.compactMap(\.words.first).uniqued())
      : Spelling.hint(for: words.prefix(2).joined(separator: " "), among: nested)
    return usage("there is no such command", hint: hint)
  }

  private func unknownFlag(_ name: String) -> MigrationError {
    if name == "--key" { return .keyOnCommandLine("there is no --key") }
    let candidates = (command.map { $0.flags + [.help] } ?? Self.knownFlags).map(\.name)
    let bare = String(name.drop { $0 == "-" })
    let nearest =
      Spelling.nearest(to: bare, among: candidates.map { String($0.dropFirst(2)) }).map { "--" + $0 }
      ?? candidates.first { bare.count > 1 && $0.hasPrefix("--" + bare) }
    // A base64url key can start with dashes, and `-pSECRET` is a habit from other tools.
    let isPlainName = name.hasPrefix("--") && bare.count <= 20 && bare.allSatisfy { $0.isLowercase || $0 == "-" }
    return usage(
      isPlainName || name.count == 2 ? "there is no flag \(name)" : "an argument starts with a dash, but is no flag",
      hint: nearest.map { "did you mean `\($0)`?" })
  }

  private func misplacedFlag(_ name: String, in command: Command) -> MigrationError {
    let owners = Command.all.filter { $0[flag: name] != nil }.map { "`\($0.name)`" }
    if owners.isEmpty { return usage("\(name) takes no value") }
    return usage("\(name) is a flag of \(owners.joined(separator: ", ")), not of `\(command.name)`")
  }

  private func usage(_ message: String, hint: Advice? = nil) -> MigrationError {
    MigrationError(.usage, message, hint: hint ?? "see `migrator \(command.map { $0.name + " " } ?? "")--help`")
  }
}
