import MigrationEngine
import Wording

extension Command {
  static let status = Command(
    name: "status", summary: "show migrations, progress, snapshots and history",
    details: """
      Shows what the database has recorded. It writes nothing, needs no key or policy, and works during a run.

      The history has every command that wrote, and holds no value. Where the state can be written, it also has `keys
      export`, `decrypt --field`, `backup`, a failed `verify`, and a wrong passphrase or recovery code; other refusals
      leave no entry. The text shows the last ten entries, and --json all.
      """,
    flags: [.snapshotDirectory] + Flag.common,
    action: { context in
      let status = try context.database(policy: .optional, loadsKey: false).open(for: .reading) {
        try StatusReader(in: $0).read()
      }
      try context.console.report(status) {
        StatusReport(status: status, phrasing: context.console.phrasing).lines.flatMap {
          $0.printable.folded(to: Terminal.outputWidth ?? .max)
        }
      }
      return .done
    })
}
