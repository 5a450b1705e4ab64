import LibraryFormats
import MigrationEngine
import StoreAPI

/// The reference, in Markdown. `scripts/reference.py` adds the policy's keys to make `docs/reference.md`.
enum ReferencePage {
  /// The lines of a heading, a paragraph or a table.
  private typealias Block = [String]

  static var lines: [String] {
    var blocks: [Block] = [["# Reference"]]
    blocks += Conventions.paragraphs.map { [$0] }
    blocks += commands
    blocks += FlagGroup.all.flatMap { section(ofGroup: $0) }
    blocks += exitStatus
    blocks += environment
    blocks += findings
    blocks += outcomes
    return Array(blocks.flatMap { [""] + $0 }.dropFirst())
  }

  private static var commands: [Block] {
    let rows: [[String]] = Command.all.map { command in
      let anchor = command.words.joined(separator: "-")
      return ["[`\(command.name)`](#\(anchor))", command.summary]
    }
    let overview: [Block] = [["## Commands"], table(["command", "does"], rows), table(of: [Flag.help, Flag.version])]
    return overview + Command.all.flatMap { section(ofCommand: $0) }
  }

  private static func section(ofCommand command: Command) -> [Block] {
    var blocks: [Block] = [["### \(command.name)"], ["    \(command.usage)"]]
    blocks += command.paragraphs.map { [$0] }
    if !command.ownFlags.isEmpty { blocks.append(table(of: command.ownFlags)) }
    let groups: [String] = command.flagGroups.map { "[\($0.name)](#the-\($0.name)-flags)" }
    if !groups.isEmpty { blocks.append(["It takes the \(groups.joined(separator: " and ")) flags."]) }
    return blocks
  }

  private static func section(ofGroup group: FlagGroup) -> [Block] {
    [["## The \(group.name) flags"], table(of: group.flags)]
  }

  private static var exitStatus: [Block] {
    let rows: [[String]] = ExitStatus.allCases.map { [String($0.rawValue), $0.meaning] }
    return [["## Exit status"], table(["status", "meaning"], rows)]
  }

  private static var environment: [Block] {
    var rows: [[String]] = Conventions.variables.map { ["`\($0.name)`", $0.meaning] }
    let secrets: [String] = FormatRegistry.keyVariables.map { "`\($0)`" }
    rows.append([secrets.joined(separator: ", "), Conventions.librarySecrets])
    return [["## Environment"], ["An empty variable counts as unset."], table(["variable", "holds"], rows)]
  }

  private static var findings: [Block] {
    let rows: [[String]] = Finding.Code.allCases.map { row(of: $0) }
    return [
      ["## Warnings and blockers"],
      ["A code never changes its meaning. Each finding's message names the object, and its remedy gives the way out."],
      table(["code", "is a", "meaning"], rows),
    ]
  }

  private static func row(of code: Finding.Code) -> [String] {
    let name = "`\(code.rawValue)`"
    switch code.meaning {
    case .blocker(let text): return [name, "blocker", text]
    case .warning(let text): return [name, "warning", text]
    case .either(let text): return [name, "either", text]
    }
  }

  private static var outcomes: [Block] {
    let rows: [[String]] = Outcome.all.map { ["`\($0.name)`", $0.meaning] }
    return [
      ["## Outcomes"],
      ["These name what a command has counted, and the kind of a row's problem."],
      table(["outcome", "meaning"], rows),
    ]
  }

  private static func table(of flags: [Flag]) -> Block {
    let rows: [[String]] = flags.map { ["`\($0.usage)`", $0.help] }
    return table(["flag", "meaning"], rows)
  }

  private static func table(_ heads: [String], _ rows: [[String]]) -> Block {
    let rule = String(repeating: "|---", count: heads.count) + "|"
    return [line(of: heads), rule] + rows.map { line(of: $0) }
  }

  private static func line(of cells: [String]) -> String {
    let escaped: [String] = cells.map { $0.replacing("|", with: #"\|"#) }
    return "| \(escaped.joined(separator: " | ")) |"
  }
}
