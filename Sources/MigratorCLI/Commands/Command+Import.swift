import MigrationEngine
import Transfer
import Wording

extension Command {
  static let `import` = Command(
    name: "import", operands: ["FILE"], summary: "load an export into the same tables, all or nothing",
    details: """
      Prepares the tables as a run would, records the export's fields and keys, and inserts its rows, all in one
      transaction. It overwrites no row and fires no trigger. Give the key or a passphrase that the export is under.
      """,
    flags: [.oldKeyFile, .recoveryCode, .maxWait] + Flag.common,
    streamsEvents: { _ in true },
    action: { context in
      let path = context.arguments.operands[0]
      let transfer = context.arguments.transfer
      guard access(path, R_OK) == 0 else {
        throw MigrationError(.usage, "cannot read \(path): \(String(cString: strerror(errno)))", hint: "check the path")
      }
      let database = try context.watchedDatabase(policy: .optional)
      let oldKey = try transfer.oldKeyPath.map { try KeySource.file($0).load(in: context) }
      let code = transfer.usesRecoveryCode ? try context.recoveryCode() : nil
      let summary = try database.open(for: .writing) {
        try Import(from: path, oldKey: oldKey, recoveryCode: code, in: $0).run()
      }
      return context.console.finish(summary)
    })
}

extension Flag {
  fileprivate static let oldKeyFile = Flag(
    "--old-key-file", "FILE", help: "the export's key, if a rotation of this database has replaced it"
  ) { $0.transfer.oldKeyPath = try $1.name() }
  fileprivate static let recoveryCode = Flag(
    "--recovery-code", help: "open the export with a recovery code: MIGRATOR_RECOVERY_CODE, or standard input"
  ) { $0.transfer.usesRecoveryCode = true }
}
