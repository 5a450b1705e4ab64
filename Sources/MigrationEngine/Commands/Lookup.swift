import FieldCrypto
import Wording

/// `lookup`: the text to search a field's blind index for.
package struct Lookup {
  private let runner: Runner
  private let vault: KeyVault
  private let tables: Tables

  package init(in database: OpenDatabase) {
    runner = database.runner
    vault = database.vault
    tables = database.tables
  }

  /// `written` is `table.column`.
  package func index(of plaintext: [UInt8], in written: String) throws -> String {
    try runner.attempting {
      let field = try tables.recordedField(written)
      guard let blindIndex = try field.makeBlindIndex(keyring: vault.keyring()) else {
        throw MigrationError(
          .usage, "\(written) has no blind index", hint: "give it `lookup: {}`, then `\(command: .run)`")
      }
      var text: [UInt8] = []
      let value = Value(.text, plaintext[...])
      try blindIndex.index(of: (field.coding?.normalized(value) ?? value).bytes, into: &text)
      return String(decoding: text, as: UTF8.self)
    }
  }
}
