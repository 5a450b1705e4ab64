import MigrationEngine
import Transfer
import Wording

extension Command {
  static let `import` = Command(
    name: "import", operands: ["FILE"], summary: "load an export into the same tables, all or nothing",
    details: """
      Prepares the tables as a run would, records the export's fields and keys, and inserts its rows, all in one
      transaction. It overwrites no row and fires no trigger. Give the key or a passphrase that the export is under.

      The tables must exist, with every column but those that a run adds. A database that was never migrated takes on
      the file's key and slots. Any other must be under the file's key or rotated from it, unless the file is an
      owner's.

      If plaintext is left that the policy wants encrypted, the rows stay and the exit status is 4: use `run`. Use
      `verify` afterwards in any case, since a damaged value that was exported is loaded as it is.

      On SQLite it holds the write lock throughout, and a blind index that it adds takes about 45 bytes of memory a row.
      On Postgres the rows take their space again in unlogged tables; a table whose schema changes is locked throughout,
      and one with insert triggers is closed to writers at the end.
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
