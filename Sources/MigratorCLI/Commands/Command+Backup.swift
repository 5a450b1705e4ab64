import MigrationEngine
import MigratorSQLite
import StoreBackup
import Wording

extension Command {
  static let backup = Command(
    name: "backup", summary: "write a whole SQLite store into one encrypted file",
    details: """
      Writes the store as it is at one instant, beside a live application. The file opens with the key, or with a
      passphrase that the store has now. Outside WAL mode, writers wait for it.
      """,
    flags: [.backupOut, .maxWait] + Flag.common,
    streamsEvents: { _ in true },
    action: { context in
      guard let path = context.arguments.outputPath else {
        throw MigrationError(.usage, "backup needs --out", hint: "name a new file")
      }
      return context.console.finish(
        try context.watchedDatabase(policy: .optional).open(for: .writing) { try Backup(to: path, in: $0).perform() })
    })

  static let restore = Command(
    name: "restore", operands: ["FILE"], summary: "put a backup in the place of a SQLite store",
    details: """
      Replaces the store, which may be ruined or missing, all or nothing. It refuses one that is in use. A cut or
      altered backup exits 1, and a wrong key 2.
      """,
    flags: [.yes(to: "confirm it; required"), .restoreRecovery] + Flag.common,
    streamsEvents: { _ in true },
    action: { context in
      let database = try context.watchedDatabase(policy: .optional)
      guard let path = database.location.path else { throw Backup.notForServers }
      guard context.arguments.isConfirmed else {
        throw MigrationError(.usage, "restore discards all that \(path) holds now", hint: "add --yes")
      }
      let code = context.arguments.transfer.usesRecoveryCode ? try context.recoveryCode() : nil
      return context.console.finish(
        try Restore(from: context.arguments.operands[0], database.setup, recoveryCode: code).perform(over: path))
    })
}

extension Flag {
  fileprivate static let backupOut = Flag(
    "--out", "FILE", help: "the new file, which only its owner can read; required"
  ) { $0.outputPath = try $1.name() }
  fileprivate static let restoreRecovery = Flag("--recovery", help: "open it with a recovery code") {
    $0.transfer.usesRecoveryCode = true
  }
}
