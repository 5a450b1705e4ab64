// A vault whose items are JSON in one preference. Their secrets move to the keychain.
//
//     vault [finalize | rollback]
import Foundation
import MigratorSQLite

#if !canImport(Darwin)
  extension UserDefaults: @retroactive PreferenceStore {}
#endif

let service = "com.example.vault"
let keychain = SystemSecretStore()
let secrets: [KeychainMigrator.Secret] = [
  .init(path: "$[*].password", account: "{id}-password", label: "Vault Password"),
  .init(path: #"$[?@.category=="Secure Note"].notes"#, account: "{id}-notes", label: "Secure Note"),
]

do {
  let migrator = try KeychainMigrator(
    UserDefaults.standard, preference: "items", doneFlag: "items_moved", secrets: secrets, service: service,
    snapshotDirectory: URL(filePath: "vault.snapshots"), keychain: keychain)
  switch CommandLine.arguments.dropFirst().first {
  case "finalize": print(try migrator.finalize())
  case "rollback": print(try migrator.rollback())
  default: print(try migrator.run())
  }
  for account in ["a1-password", "b2-notes"] {
    print(account, try keychain.secret(service: service, account: account) ?? "-")
  }
} catch {
  print("failed: \(error)")
  exit(1)
}
