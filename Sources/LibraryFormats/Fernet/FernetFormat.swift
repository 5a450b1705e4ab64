import FieldCrypto
import Primitives

/// The Fernet token, as Python's `cryptography` and the Django fields that rest on it write it.
package struct FernetFormat: FormatDescriptor {
  static let start = "gAAAA"
  private static let rounds = 100_000

  package let name = "fernet"
  package let options = [
    FormatOption(
      name: "derive", values: .words(["none", "django"]), fallback: .word("none"), reach: .container, isInherited: true),
    FormatOption(
      name: "use_tz", values: .words(["true", "false"]), fallback: .word("true"), reach: .plaintext, isInherited: true),
  ]
  package let marker: String? = start

  package init() {}

  package var signature: KnownCiphertext? {
    KnownCiphertext(title: "Fernet", format: name, beginnings: [Self.start]) {
      FernetContainer.token(in: $0.trimmingASCIIWhiteSpace) != nil
    }
  }

  package func key(for settings: LibrarySettings) -> LibraryKey? {
    guard settings[option: "derive"] == "django" else {
      return LibraryKey(name, from: ["FIELD_ENCRYPTION_KEY"], expecting: "44 characters of base64url") { secrets in
        secrets[0].utf8.trimmingASCIIWhiteSpace.count == 44 ? try? EncryptionKey(parsing: secrets[0].utf8) : nil
      }
    }
    return LibraryKey(
      "\(name) django", from: ["SECRET_KEY", "SALT_KEY"], expecting: "the text from the application's settings"
    ) { secrets in
      try EncryptionKey {
        try PBKDF2.derive(
          from: Array(secrets[0].utf8), salt: Array(secrets[1].utf8), rounds: Self.rounds, digest: "sha256", into: $0)
      }
    }
  }

  package func coding(for settings: LibrarySettings, form: ColumnForm) -> any PlaintextCoding {
    PythonCoding(
      form: form,
      namesZone: form.shape == .timestampWithZone || (form.shape == .number && settings[option: "use_tz"] == "true"))
  }

  package func container(for settings: LibrarySettings, at place: ContainerPlace) throws -> any Container {
    FernetContainer(key: place.key)
  }

  /// The `str` of a list or a dictionary is not JSON, and no field parses it.
  package func objection(to form: ColumnForm, under settings: LibrarySettings) -> FormatObjection? {
    if form.kind == .json || form.kind == .other { return .unreadable(form, by: "a Fernet field") }
    if form.shape == .number && ["bool", "date", "datetime", "timestamp"].contains(form.declared) {
      return FormatObjection(
        predicate: "is declared \(form.declared), and Django's SQLite driver would parse a token as one",
        remedy: "make the model's field the encrypted one and run its migration, which declares the column text")
    }
    guard form.shape == .timestampWithZone && settings[option: "use_tz"] == "false" else { return nil }
    return FormatObjection(
      predicate: "has a time zone, and with `use_tz: false` Django would read UTC as local time",
      remedy: "turn on USE_TZ, or use `format: envelope`")
  }

  package func modelLines(for field: ModelField) -> [String] {
    let types: [ColumnForm.Kind: String] = [
      .text: "Text", .unknown: "Text", .integer: "Integer", .boolean: "Boolean", .date: "Date", .datetime: "DateTime",
    ]
    if let type = types[field.form.kind] { return ["\(field.name) = Encrypted\(type)Field()"] }
    guard let base = [ColumnForm.Kind.float: "Float", .decimal: "Decimal"][field.form.kind] else { return [] }
    let mixin = field.settings[option: "derive"] == "django" ? "EncryptedFieldMixin" : "EncryptedMixin"
    return [
      "class Encrypted\(base)Field(\(mixin), models.\(base)Field): pass", "\(field.name) = Encrypted\(base)Field(…)",
    ]
  }
}
