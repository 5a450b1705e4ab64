// A Core Data store whose rows are sealed whole, with a sealed file and a message to another party.
import AppDatabase
import FieldCrypto
import Foundation
import MigratorSQLite

struct Payment: Codable {
  var sats: Int
  var payee: String
  var memo: String?
}

let store = AppDatabase("wallet.sqlite")
// The item may be one that an earlier version kept, as a JSON string of base64.
let keychain = SystemSecretStore(requiresBiometrics: true)
let key = try keychain.loadOrCreateKey(service: "com.example.wallet", account: "store key")
let container = Migrator.Policy.Format.cryptokit(inJSONContainer: true)
let policy = try Migrator.Policy(tables: [
  .init(
    "ZPAYMENT", fields: [.init("ZSATS", as: "sats"), .init("ZPAYEE", as: "payee"), .init("ZMEMO", as: "memo")],
    versionColumn: nil, record: .init("ZENCRYPTEDDATA", format: container))
])
let migrator = Migrator(database: store.url, policy: policy, credential: .key(key))

print("encrypted:", try await migrator.run().valuesChanged)
if try !store.query("SELECT 1 FROM ZPAYMENT WHERE ZSATS IS NOT NULL").isEmpty { print(try await migrator.finalize()) }

let payments = try policy.field("ZPAYMENT.ZENCRYPTEDDATA", keys: FieldKeys(key), acceptsPlaintext: false)
for row in try store.query("SELECT ZENCRYPTEDDATA FROM ZPAYMENT ORDER BY Z_PK") {
  guard let payment = try payments.read(Payment.self, from: row[0]).value else { continue }
  print(payment.sats, payment.payee, payment.memo ?? "-")
}

let files = try LibraryCipher(container, table: "files", column: "contents", keys: FieldKeys(key))
let contacts = URL(filePath: "contacts.encrypted")
if !FileManager.default.fileExists(atPath: contacts.path) {
  try files.seal("hush contacts").write(to: contacts, options: .atomic)
}
print("file:", try files.open(Data(contentsOf: contacts)) ?? "-")

// NIP-44 between the secret keys 1 and 2, each with the other's public key.
func conversation(secret: Int, peer: String) throws -> LibraryCipher {
  let secrets = ["NOSTR_KEY": String(repeating: "0", count: 63) + String(secret)]
  return try LibraryCipher(.nip44(peer: peer).keyed(from: "NOSTR_KEY"), table: "chat", column: "text", secrets: secrets)
}
let sender = try conversation(secret: 1, peer: "c6047f9441ed7d6d3045406e95c07cd85c778e4b8cef3ca7abac09b95c709ee5")
let receiver = try conversation(secret: 2, peer: "79be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798")
print("message:", try receiver.open(sender.seal("hush invoice")) ?? "-")
