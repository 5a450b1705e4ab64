import FieldCrypto

/// That of the Lockbox gem.
package struct LockboxFormat: FormatDescriptor {
  package let name = "lockbox"
  package let options = [
    FormatOption(
      name: "type", choices: ["string", "boolean", "integer", "float", "date", "datetime", "binary"],
      fallback: .word("string"))
  ]
  package let leavesEmptyText = true
  package let twinSuffix: String? = "_ciphertext"

  package init() {}

  package func key(for settings: LibrarySettings) -> LibraryKey? {
    LibraryKey(name, from: ["LOCKBOX_MASTER_KEY"], expecting: "64 hex digits") { secrets in
      guard secrets[0].utf8.trimmingASCIIWhiteSpace.count == 64 else { return nil }
      return try? EncryptionKey(parsing: secrets[0].utf8)
    }
  }

  package func coding(for settings: LibrarySettings, shape: ValueShape) -> any PlaintextCoding {
    LockboxCoding(shape: shape, declared: settings.options["type"].flatMap(LockboxCoding.Declared.init))
  }

  package func container(for settings: LibrarySettings, at place: ContainerPlace) throws -> any Container {
    try LockboxContainer(masterKey: place.key, table: place.table, column: place.column)
  }
}
