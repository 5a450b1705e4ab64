import FieldCrypto
import LibraryFormats
import MigrationEngine

extension Context {
  /// `keys export --tink`. Before a first run, or with no database, the key that was given is the only one.
  func exportTinkKeyset() throws -> ExitStatus {
    guard arguments.keys.isTink else {
      throw MigrationError(.usage, "--new-key-file is for --tink", hint: "add that, or leave it out")
    }
    var keys = try namesDatabase() ? openingKeys() : [requiredKey()]
    if let path = arguments.newKeyPath { keys.append(try KeySource.file(path).load(in: self)) }
    if let tier = arguments.keys.tier { keys = try keys.map(tier.key) }
    try console.print([TinkKey.keyset(of: try keys.map(TinkKey.init))])
    return .done
  }

  private func openingKeys() throws -> [EncryptionKey] {
    try database(policy: .optional, loadsKey: true).open(for: .reading) { database in
      let keys = try database.runner.attempting(describesTables: false) {
        try database.vault.keyring().openingKeys(owner: nil)
      }
      database.ledger.remark(on: "keys export", "printed a Tink keyset")
      return keys
    }
  }
}

extension Flag {
  static let tink = Flag("--tink", help: "print a Tink keyset in JSON, for `format: tink`") { $0.keys.isTink = true }
  static let nextKeyFile = Flag(
    "--new-key-file", "FILE", help: "with --tink: let the keyset also open what this key will seal"
  ) { $0.newKeyPath = try $1.name() }
}
