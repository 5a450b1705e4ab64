/// Flags that the man page and the reference list once, and not under every command that takes them.
struct FlagGroup: Sendable {
  static let all = [FlagGroup(name: "common", flags: Flag.common), FlagGroup(name: "pacing", flags: Flag.pacing)]

  let name: String
  let flags: [Flag]
}

extension Command {
  /// The groups of which it takes every flag.
  var flagGroups: [FlagGroup] {
    FlagGroup.all.filter { group in group.flags.allSatisfy { $0.isAmong(flags) } }
  }

  /// Those that are in none of its groups.
  var ownFlags: [Flag] {
    let grouped: [Flag] = flagGroups.flatMap(\.flags)
    return flags.filter { !$0.isAmong(grouped) }
  }
}

extension Flag {
  /// A command may give a shared flag its own meaning, and then lists it itself.
  fileprivate func isAmong(_ others: [Flag]) -> Bool { others.contains { $0.name == name && $0.help == help } }
}
