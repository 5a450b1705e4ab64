import FieldCrypto

/// That of Laravel's `encrypted` cast.
package struct LaravelFormat: FormatDescriptor {
  /// Base64 of `{"iv":`.
  static let start = "eyJpdiI6"
  private static let keyPrefix = "base64:"

  package let name = "laravel"
  package let options = [
    FormatOption(
      name: "cipher", values: .words(["aes-256-cbc", "aes-256-gcm"]), fallback: .word("aes-256-cbc"), reach: .container,
      isInherited: true)
  ]
  package let marker: String? = start

  package init() {}

  package var signature: KnownCiphertext? {
    KnownCiphertext(title: "Laravel", format: name, beginnings: [String(Self.start.prefix(5))]) {
      LaravelContainer.Payload($0.trimmingASCIIWhiteSpace) != nil
    }
  }

  package func key(for settings: LibrarySettings) -> LibraryKey? {
    LibraryKey(name, from: ["APP_KEY"], expecting: "`\(Self.keyPrefix)` and 32 bytes in base64, or 32 characters") {
      secrets in
      let text = Array(secrets[0].utf8.trimmingASCIIWhiteSpace)
      let bytes = text.starts(with: Self.keyPrefix.utf8) ? Base64.bytes(of: text.dropFirst(Self.keyPrefix.count)) : text
      guard let bytes, bytes.count == 32 else { return nil }
      return try EncryptionKey { $0.copyBytes(from: bytes) }
    }
  }

  package func coding(for settings: LibrarySettings, form: ColumnForm) -> any PlaintextCoding { PHPCoding(form: form) }

  package func container(for settings: LibrarySettings, at place: ContainerPlace) throws -> any Container {
    try LaravelContainer(key: place.key, isGCM: settings[option: "cipher"] == "aes-256-gcm")
  }

  package func modelLines(for field: ModelField) -> [String] {
    ["'\(field.name)' => 'encrypted\(field.form.kind == .json ? ":array" : "")',"]
      + [field.blindIndexColumn].compactMap(\.self).map {
        "// save \($0) as blind_index('\(field.context)', $\(field.name)), and search and log in by it"
      }
  }

  package func objection(to form: ColumnForm, under settings: LibrarySettings) -> FormatObjection? {
    form.kind == .other ? .unreadable(form, by: "Laravel") : nil
  }
}

/// The cast hands back a string, and to PHP any but "0" and "" is true.
private struct PHPCoding: PlaintextCoding {
  let form: ColumnForm

  func encode(_ value: Value) -> [UInt8]? {
    form.kind == .boolean ? value.truth.map { Array(($0 ? "1" : "0").utf8) } : Array(value.bytes)
  }

  func decode(_ bytes: [UInt8]) -> Value? {
    let truth =
      form.kind == .boolean ? ["1": true, "0": false, "": false][String(decoding: bytes, as: UTF8.self)] : nil
    return truth.map(form.value) ?? form.value(of: bytes)
  }
}
