import FieldCrypto
import MigrationEngine

// What an import needs of the state that it is about to commit, which is ahead of the ledger's.
extension Import {
  /// The keys of `state`, or nil if it has none or its main key is not at hand. `fileKey` is the export's.
  func keyring(of state: State, orUnder fileKey: EncryptionKey) throws -> (any Keyring)? {
    guard let record = state.key else { return nil }
    var main = [fileKey, vault.key].compactMap(\.self).first { $0.id == record.id }
    // A passphrase may be an owner's, and open no slot.
    if main == nil && vault.passphrase != nil { main = try? vault.dataKey() }
    return try main.map(record.keys)
  }

  /// How many values of a table, or of one owner's rows, the policy wants encrypted and are not. It opens none that
  /// `keyring` has no key for, and needs none to tell plaintext. The caller holds the transaction.
  func countPlaintext(in table: ProtectedTable, of owner: OwnerID?, keyring: any Keyring) throws -> Int {
    let keyring = vault.addingLibraryKeys(to: keyring)
    let listed = table.listedFields.filter { (try? $0.makeFormat(keyring: keyring)) != nil }
    var layout = try TableLayout(listed, of: table, in: tables.store.describe(table.name), for: .reading)
    layout.narrow(toOwner: owner?.description)
    let fields = try FieldCodec.all(in: layout, keyring: keyring)
    let readable: [ValueStatus] = [.plaintext, .skipped, .ownerless, .inexact, .malformed]
    var count = 0
    try tables.forEachPage(of: layout.selection) { batch in
      for row in 0..<batch.count {
        count += try fields.count { readable.contains(try $0.examine(row, in: batch)) }
      }
    }
    return count
  }
}
