// A Core Data store whose key is under a passphrase.
//
//     FINANCE_PASSPHRASE=… finance [export | finalize | recover CODE | restore CODE]
import AppDatabase
import FieldCrypto
import Foundation
import MigratorSQLite

let store = AppDatabase("finance.sqlite")
let backup = URL(filePath: "finance.backup")
let json = Migrator.Policy.Format.cryptokit(encoding: .json)
let flag = Migrator.Policy.Format.cryptokit(encoding: .json, isBoolean: true)
let fields: [Migrator.Policy.Field] = [
  .init("ZAMOUNT", format: json, into: "ZENCRYPTEDAMOUNT"),
  .init("ZNOTES", format: json, into: "ZENCRYPTEDNOTES", tier: .medium),
  .init("ZISFLAGGED", format: flag, into: "ZENCRYPTEDISFLAGGED", tier: .medium),
]
// Core Data tolerates no column that its model lacks.
let policy = try Migrator.Policy(tables: [.init("ZTRANSACTION", fields: fields, versionColumn: nil)], keyPerTier: true)
let passphrase = ProcessInfo.processInfo.environment["FINANCE_PASSPHRASE"] ?? ""
let locked = Migrator(database: store.url, policy: policy, credential: .passphrase(passphrase))

func launch() async throws {
  if try await locked.status().history.isEmpty {
    print("recovery code:", try await Migrator(database: store.url).protectKey(withPassphrase: passphrase))
  }
  // A passphrase is slow on purpose, so it is used once.
  let key = try await locked.unlockedKey()
  let migrator = Migrator(database: store.url, policy: policy, credential: .key(key))
  let amount = try policy.field("ZTRANSACTION.ZAMOUNT", keys: FieldKeys(key))
  let notes = try policy.field("ZTRANSACTION.ZNOTES", keys: FieldKeys(key))
  let isFlagged = try policy.field("ZTRANSACTION.ZISFLAGGED", keys: FieldKeys(key))

  if !FileManager.default.fileExists(atPath: backup.path) {
    try await migrator.backup(to: backup)
    // An edit that the app saves before the run reaches its row. That twin wins.
    try store.query("UPDATE ZTRANSACTION SET ZENCRYPTEDAMOUNT = ? WHERE Z_PK = 2", amount.seal(99.5))
  }
  print("encrypted:", try await migrator.run(.init(prefer: .ciphertext)).valuesChanged)

  let twins = "ZENCRYPTEDAMOUNT, ZENCRYPTEDNOTES, ZENCRYPTEDISFLAGGED"
  for row in try store.query("SELECT \(twins) FROM ZTRANSACTION ORDER BY Z_PK LIMIT 3") {
    print(
      try amount.read(Double.self, from: row[0]).value ?? 0, try notes.read(String.self, from: row[1]).value ?? "-",
      try isFlagged.read(Bool.self, from: row[2]).value ?? false)
  }
}

let arguments = Array(CommandLine.arguments.dropFirst())
do {
  switch arguments.first {
  case "export":
    try await locked.export(to: URL(filePath: "finance.jsonl"), as: .jsonLines)
    try await locked.export(to: URL(filePath: "finance.csv"), as: .csv)
  case "finalize":
    print(try await locked.finalize(prefer: .ciphertext))
  case "recover":
    // Whoever has the forgotten passphrase may have the key too, so that is replaced.
    try await Migrator(database: store.url).recover(code: arguments.last ?? "", newPassphrase: passphrase)
    print(try await locked.rotate(to: .generate()))
  case "restore":
    print(try await Migrator(database: store.url).restore(from: backup, recoveryCode: arguments.last))
  default:
    try await launch()
  }
} catch let error as MigratorError {
  print(error.reason == .wrongPassphrase ? "try again: \(error)" : "failed: \(error)")
  exit(1)
}
