import FieldCrypto
import Primitives
import Wording

/// That of Active Record Encryption.
package struct RailsFormat: FormatDescriptor {
  private static let rounds = 65_536

  package let name = "rails"
  package let options = [
    FormatOption(
      name: "digest", values: .words(["sha256", "sha1"]),
      fallback: .required(
        hint: "`digest: sha256` with the defaults of Rails 7.0 or later; `digest: sha1` with earlier ones"),
      reach: .container, isInherited: true),
    FormatOption(
      name: "key_references", values: .words(["false", "true"]), fallback: .word("false"), reach: .spelling,
      isInherited: true),
  ]
  package let canBeDeterministic = true
  package let marker: String? = #"{"p":"#

  package init() {}

  /// `jsonb` puts a message's headers first.
  package var signature: KnownCiphertext? {
    KnownCiphertext(title: "Rails", format: name, beginnings: [#"{"p":"#, #"{"h":"#]) { bytes in
      guard bytes.starts(with: #"{"p":"#.utf8) || bytes.starts(with: #"{"h":"#.utf8), let message = JSONDocument(bytes),
        let headers = message.members(of: 0, named: Array("h".utf8)).first
      else { return false }
      return KnownCiphertext.has(["p"], in: bytes) && KnownCiphertext.has(["iv", "at"], in: message.text(of: headers))
    }
  }

  package func key(for settings: LibrarySettings) -> LibraryKey? {
    let digest = settings.options["digest"] ?? "sha256"
    let secret = settings.isDeterministic ? "DETERMINISTIC_KEY" : "PRIMARY_KEY"
    let variables = [secret, "KEY_DERIVATION_SALT"].map { "ACTIVE_RECORD_ENCRYPTION_" + $0 }
    return LibraryKey(
      "\(name) \(digest) \(secret)", from: variables, expecting: "the text from the application's credentials"
    ) { secrets in
      try EncryptionKey {
        try PBKDF2.derive(
          from: Array(secrets[0].utf8), salt: Array(secrets[1].utf8), rounds: Self.rounds, digest: digest, into: $0)
      }
    }
  }

  package func coding(for settings: LibrarySettings, form: ColumnForm) -> any PlaintextCoding {
    RailsCoding(form: form, isSearched: settings.isDeterministic, downcases: settings.downcases)
  }

  package func container(for settings: LibrarySettings, at place: ContainerPlace) throws -> any Container {
    try RailsContainer(key: place.key, settings: settings)
  }

  package func objection(to form: ColumnForm, under settings: LibrarySettings) -> FormatObjection? {
    if form.kind == .other || form.kind == .bytes { return .unreadable(form, by: "Rails") }
    guard form.kind == .json && settings.isDeterministic else { return nil }
    return FormatObjection(
      predicate: "is JSON, which Rails spells in a way of its own, and so would not find",
      remedy: "take `deterministic` out")
  }

  /// A column that has become text no longer tells Rails its type.
  package func modelLines(for field: ModelField) -> [String] {
    let types: [ColumnForm.Kind: String] = [
      .integer: "integer, limit: 8", .float: "float", .boolean: "boolean", .date: "date", .datetime: "datetime",
      .json: "json",
      .decimal: "decimal" + (field.form.scale.map { ", scale: \($0)" } ?? ""),
    ]
    let options =
      (field.settings.isDeterministic ? ", deterministic: true" : "")
      + (field.settings.downcases ? ", downcase: true" : "")
    return [types[field.form.kind].map { "attribute :\(field.name), :\($0)" }, "encrypts :\(field.name)\(options)"]
      .compactMap(\.self)
  }
}
