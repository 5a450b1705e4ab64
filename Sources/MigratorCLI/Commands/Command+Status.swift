import MigrationEngine
import Wording

extension Command {
  static let status = Command(
    name: "status", summary: "show migrations, progress, snapshots and history",
    details: "Shows what the database has recorded. It writes nothing, needs no key or policy, and works during a run.",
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
