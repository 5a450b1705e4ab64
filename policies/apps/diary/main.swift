// One user's own run on Postgres, under owner-only row security and with no main key.
//
//     DIARY_URL=… diary prepare                                   # the operator, once
//     DIARY_URL=… DIARY_USER=… DIARY_PASSPHRASE=… diary [read ID STORED | code | recover CODE]
import FieldCrypto
import Foundation
import MigratorKit

let settings = ProcessInfo.processInfo.environment
let url = settings["DIARY_URL"] ?? ""
let passphrase = settings["DIARY_PASSPHRASE"] ?? ""
let policy = try Migrator.Policy(contentsOf: URL(filePath: "migrator.yaml"))
let migrator = Migrator(
  database: url, policy: policy, credential: .passphrase(passphrase), owner: settings["DIARY_USER"] ?? "")

let arguments = Array(CommandLine.arguments.dropFirst())
do {
  switch arguments.first {
  case "prepare":
    // The operator's key vouches for the recorded state. It opens no user's rows.
    let key = try EncryptionKey(contentsOf: URL(filePath: "operator.key"))
    print(try await Migrator(database: url, policy: policy, credential: .key(key)).prepare())
  case "read" where arguments.count == 3:
    // The app's own client has fetched the row.
    let keys = FieldKeys(try await migrator.unlockedKey())
    let reading = try policy.field("workouts.notes", keys: keys, dialect: .postgres).read(
      String.self, from: arguments[2])
    print(reading.value ?? "-")
    if reading.wasPlaintext, let id = Int(arguments[1]) {
      print("sealed on reading:", try await migrator.seal(row: [id], in: "workouts"))
    }
  case "code":
    print(try await migrator.addRecoveryCode())
  case "recover":
    try await migrator.recover(code: arguments.last ?? "", newPassphrase: passphrase)
  default:
    // One slice for each time that the device is idle.
    if try await migrator.advance(by: .batches(1)) {
      print("done:", try await migrator.finalize())
    } else {
      print("more to do")
    }
  }
} catch let error as MigratorError {
  print(error.reason == .wrongPassphrase ? "try again: \(error)" : "failed: \(error)")
  exit(1)
}
