import Wording

/// A place in a command line, and what may be typed there.
///
/// Each shell's script finds its node in the same way, which lets flags come before the command: from `migrator`, it
/// takes every word that leads to another node and is no flag's value.
struct CompletionNode {
  static let all: [CompletionNode] =
    Command.all.flatMap { command in (0...command.words.count).map { Array(command.words.prefix($0)) } }
    .uniqued().map(CompletionNode.init)

  /// The flags that take the next word as their value.
  static let valueFlags = Command.all.flatMap(\.flags).filter { $0.placeholder != nil }.map(\.name).uniqued()

  /// Such as `migrator keys`.
  let name: String
  let subcommands: [(word: String, summary: String)]
  let flags: [Flag]
  let operand: Candidates

  private init(_ words: [String]) {
    let command = Command.all.first { $0.words == words }
    name = (["migrator"] + words).joined(separator: " ")
    flags = (command?.flags ?? Flag.common) + (words.isEmpty ? [.help, .version] : [.help])
    operand = Candidates(placeholder: command?.operands.first, choices: command?.choices ?? [])
    subcommands = Self.words(after: words).map { word in
      let summary = Command.all.first { $0.words == words + [word] }?.summary
      return (word, summary ?? Self.words(after: words + [word]).joined(separator: ", "))
    }
  }

  private static func words(after words: [String]) -> [String] {
    Command.all.filter { $0.words.starts(with: words) }.compactMap { $0.words.dropFirst(words.count).first }.uniqued()
  }
}
