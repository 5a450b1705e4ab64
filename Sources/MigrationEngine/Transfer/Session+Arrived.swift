import FieldCrypto

// What an import needs of the state that it is about to commit, which is ahead of the session's.
extension Session {
  /// The keys of `state`, or nil if it has none or its main key is not at hand. `fileKey` is the export's.
  package func keyring(of state: State, orUnder fileKey: EncryptionKey) throws -> (any Keyring)? {
    guard let record = state.key else { return nil }
    let given = [fileKey, key].compactMap(\.self).first { $0.id == record.id }
    // A passphrase may be an owner's, and open no slot.
    guard let main = given ?? (passphrase == nil ? nil : try? dataKey()) else { return nil }
    return try record.keys(under: main)
  }

  /// How many values of a table, or of one owner's rows, the policy wants encrypted and are not. It opens none that
  /// `keyring` has no key for, and needs none to tell plaintext. The caller holds the transaction.
  package func countPlaintext(in table: ProtectedTable, of owner: OwnerID?, keyring: any Keyring) throws -> Int {
    let keyring = addingLibraryKeys(to: keyring)
    let listed = table.listedFields.filter { (try? $0.makeFormat(keyring: keyring)) != nil }
    var layout = try TableLayout(listed, of: table, in: store.describe(table.name), for: .reading)
    layout.narrow(toOwner: owner?.description)
    let fields = try FieldCodec.all(in: layout, keyring: keyring)
    let readable: [Outcome] = [.plaintext, .skipped, .ownerless, .inexact, .malformed]
    var count = 0
    try forEachPage(of: layout.selection) { batch in
      for row in 0..<batch.count {
        count += try fields.count { readable.contains(try $0.examine(row, in: batch)) }
      }
    }
    return count
  }
}
