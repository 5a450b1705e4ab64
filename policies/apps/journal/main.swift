// A SwiftData store that is migrated at first launch, in slices, and then loses its plaintext column.
import AppDatabase
import FieldCrypto
import Foundation
import MigratorSQLite

let store = AppDatabase("journal.sqlite")
let key = try SystemSecretStore().loadOrCreateKey(service: "com.example.journal", account: "store key")
let policy = try Migrator.Policy(tables: [
  .init("ZENTRY", fields: [.init("ZCONTENT", format: .cryptokit(), into: "ZENCRYPTEDCONTENT")], versionColumn: nil)
])
let migrator = Migrator(database: store.url, policy: policy, credential: .key(key))
let content = try policy.field("ZENTRY.ZCONTENT", keys: FieldKeys(key))
let hasPlaintext = try !store.query("SELECT 1 FROM pragma_table_info('ZENTRY') WHERE name = 'ZCONTENT'").isEmpty

if hasPlaintext {
  try await migrator.prepare()

  // The user opens an entry before the run has reached it.
  for row in try store.query("SELECT ZENCRYPTEDCONTENT, ZCONTENT FROM ZENTRY WHERE Z_PK = 250") {
    let reading = try content.read(
      String.self, from: row[0], plaintext: row[1].map { String(decoding: $0, as: UTF8.self) })
    if reading.wasPlaintext { print("sealed on reading:", try await migrator.seal(row: [250], in: "ZENTRY")) }
  }

  while try await !migrator.advance(by: .batches(1)) { print("more to do") }
  print(try await migrator.finalize(dropsColumns: true))
}

print("encrypted:", try await migrator.run().valuesChanged)
for row in try store.query("SELECT ZENCRYPTEDCONTENT FROM ZENTRY WHERE Z_PK IN (1, 250) ORDER BY Z_PK") {
  print(try content.read(String.self, from: row[0]).value ?? "-")
}
