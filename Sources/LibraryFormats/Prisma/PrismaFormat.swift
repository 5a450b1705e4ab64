import FieldCrypto

/// That of prisma-field-encryption.
package struct PrismaFormat: FormatDescriptor {
  static let keyPrefix = "k1.aesgcm256."
  static let valuePrefix = "v1.aesgcm256."

  package let name = "prisma"
  package let marker: String? = valuePrefix

  package init() {}

  package var signature: KnownCiphertext? {
    KnownCiphertext(title: "Prisma", format: name, beginnings: ["v1.ae"]) { $0.starts(with: Self.valuePrefix.utf8) }
  }

  package func key(for settings: LibrarySettings) -> LibraryKey? {
    LibraryKey(
      name, from: ["PRISMA_FIELD_ENCRYPTION_KEY"], expecting: "\(Self.keyPrefix) and 44 characters of base64url"
    ) { secrets in
      // The fingerprint is of the text, so only its usual spelling will do.
      let text = Array(secrets[0].utf8.trimmingASCIIWhiteSpace)
      let key = try? EncryptionKey(parsing: text.dropFirst(Self.keyPrefix.utf8.count))
      return key?.prismaText == text ? key : nil
    }
  }

  package func coding(for settings: LibrarySettings, shape: ValueShape) -> any PlaintextCoding {
    PrismaCoding(shape: shape)
  }

  package func container(for settings: LibrarySettings, at place: ContainerPlace) throws -> any Container {
    try PrismaContainer(key: place.key)
  }
}

/// It encrypts strings alone.
struct PrismaCoding: PlaintextCoding {
  let shape: ValueShape

  func encode(_ value: Value) -> [UInt8]? { JSONString.isUTF8(value.bytes) ? Array(value.bytes) : nil }
}

extension EncryptionKey {
  var prismaText: [UInt8] { Array(PrismaFormat.keyPrefix.utf8) + withBytes { Base64URL.encodePadded(Array($0)) } }
}

extension Base64URL {
  static func encodePadded(_ bytes: [UInt8]) -> [UInt8] {
    let text = encode(bytes)
    return text + repeatElement(UInt8(ascii: "="), count: -text.count & 3)
  }
}
