import FieldCrypto
import Primitives

/// CryptoKit's sealed box, under the main key.
package struct CryptoKitFormat: FormatDescriptor {
  package let name = "cryptokit"
  package let options = [
    FormatOption(
      name: "encoding", values: .words(["raw", "json"]), fallback: .word("raw"), reach: .plaintext, isInherited: true),
    FormatOption(
      name: "container", values: .words(["combined", "json"]), fallback: .word("combined"), reach: .container,
      isInherited: true),
    FormatOption(name: "type", values: .words(["boolean"]), fallback: .none, reach: .spelling),
  ]
  package let storesBytes = true

  package init() {}

  package func resembles(_ stored: Value) -> Bool {
    CryptoKitContainer.hasParts(stored)
      || (stored.bytes.count >= AESGCM.shortestCombined && !JSONString.isUTF8(stored.bytes))
  }

  package func trace(of keys: [EncryptionKey]) throws -> KeyTrace? {
    let containers = try [false, true].map { try CryptoKitContainer(keys: keys, retired: [], isJSON: $0) }
    return KeyTrace(needles: ["\"ciphertext\""]) { value in
      try resembles(value) && containers.contains { if case .opened = try $0.open(value) { true } else { false } }
    }
  }

  package func key(for settings: LibrarySettings) -> LibraryKey? { nil }

  package func coding(for settings: LibrarySettings, form: ColumnForm) -> any PlaintextCoding {
    guard settings[option: "encoding"] == "json" else { return VerbatimCoding(form: form) }
    return CryptoKitJSONCoding(form: form, isBoolean: form.kind == .boolean || settings[option: "type"] == "boolean")
  }

  package func container(for settings: LibrarySettings, at place: ContainerPlace) throws -> any Container {
    try CryptoKitContainer(
      keys: [place.key] + place.earlierKeys, retired: place.retiredKeys, isJSON: settings[option: "container"] == "json"
    )
  }
}
