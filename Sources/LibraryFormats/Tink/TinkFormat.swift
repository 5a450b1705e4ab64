import FieldCrypto

/// Tink's AES-256-GCM with its key's id in front, in base64. Its key is derived from the main key.
package struct TinkFormat: FormatDescriptor {
  package let name = "tink"
  package let isSelfEvident = true

  package init() {}

  package func resembles(_ stored: Value) -> Bool { TinkContainer.message(in: stored) != nil }

  /// A value opens only in its own context, so it is known by its key's id.
  package func trace(of keys: [EncryptionKey]) throws -> KeyTrace? {
    let keys = try keys.map(TinkKey.init)
    return KeyTrace(needles: keys.map(\.start)) { value in
      keys.contains { value.bytes.starts(with: $0.start.utf8) && $0.names(TinkContainer.message(in: value)) }
    }
  }

  package func key(for settings: LibrarySettings) -> LibraryKey? { nil }

  package func coding(for settings: LibrarySettings, form: ColumnForm) -> any PlaintextCoding {
    VerbatimCoding(form: form)
  }

  package func container(for settings: LibrarySettings, at place: ContainerPlace) throws -> any Container {
    try TinkContainer(at: place)
  }

  package func modelLines(for field: ModelField) -> [String] {
    ["aead.decrypt(b64decode(stored), b\(field.context.debugDescription))"]
  }
}
