import FieldCrypto

/// That of prisma-field-encryption.
package struct PrismaFormat: FormatDescriptor {
  static let keyPrefix = "k1.aesgcm256."
  static let valuePrefix = "v1.aesgcm256."

  package let name = "prisma"
  package let marker: String? = valuePrefix
  package let lookup: LibraryLookup? = .shared(
    suffixes: ["Hash", "_hash"], saltVariable: "PRISMA_FIELD_ENCRYPTION_HASH_SALT"
  ) {
    try PrismaHash(normalize: $0, salt: $1)
  }

  package init() {}

  package var signature: KnownCiphertext? {
    KnownCiphertext(title: "Prisma", format: name, beginnings: ["v1.ae"]) { $0.starts(with: Self.valuePrefix.utf8) }
  }

  package func key(for settings: LibrarySettings) -> LibraryKey? {
    LibraryKey(
      name, from: ["PRISMA_FIELD_ENCRYPTION_KEY"], expecting: "\(Self.keyPrefix) and 32 bytes in base64url"
    ) { secrets in
      let text = Array(secrets[0].utf8.trimmingASCIIWhiteSpace)
      guard let key = try? EncryptionKey(parsing: text.dropFirst(Self.keyPrefix.utf8.count)) else { return nil }
      return key.prismaText == text || key.prismaText.dropLast() == text[...] ? key : nil
    }
  }

  package func coding(for settings: LibrarySettings, form: ColumnForm) -> any PlaintextCoding {
    VerbatimCoding(form: form, isTextOnly: true)
  }

  package func container(for settings: LibrarySettings, at place: ContainerPlace) throws -> any Container {
    try PrismaContainer(key: place.key, text: place.secret)
  }

  package func objection(to form: ColumnForm, under settings: LibrarySettings) -> FormatObjection? {
    [.text, .unknown].contains(form.kind) ? nil : .unreadable(form, by: "Prisma, which encrypts strings alone,")
  }

  package func modelLines(for field: ModelField) -> [String] {
    let steps = field.normalize.map { "normalize=" + ($0 == .trim ? "trim" : "lowercase") }
    let query = steps.isEmpty ? "" : "?" + steps.joined(separator: "&")
    return ["\(field.name) String /// @encrypted"]
      + [field.indexColumn].compactMap { $0.map { "\($0) String? /// @encryption:hash(\(field.name))\(query)" } }
  }
}

extension EncryptionKey {
  var prismaText: [UInt8] { Array(PrismaFormat.keyPrefix.utf8) + withBytes { Base64URL.encodePadded(Array($0)) } }
}
