import FieldCrypto
import Primitives

/// That of the Lockbox gem.
package struct LockboxFormat: FormatDescriptor {
  static let padding = 16
  private static let types: [ColumnForm.Kind: String] = [
    .boolean: "boolean", .integer: "integer", .float: "float", .decimal: "decimal", .date: "date",
    .datetime: "datetime", .json: "json", .bytes: "binary",
  ]

  package let name = "lockbox"
  package let options = [
    FormatOption(
      name: "type", values: .words(["string"] + types.values.sorted()), fallback: .word("string"), reach: .plaintext)
  ]
  package let usualPadding: Int? = padding
  package let leavesEmptyText = true
  package let twinSuffix: String? = "_ciphertext"
  package let lookup: LibraryLookup? = .applications(suffix: "_bidx", backfill: "BlindIndex.backfill")

  package init() {}

  package func resembles(_ stored: Value) -> Bool {
    Base64.bytes(of: stored.bytes)?.count ?? 0 > AESGCM.shortestCombined
  }

  package func key(for settings: LibrarySettings) -> LibraryKey? {
    LibraryKey(name, from: ["LOCKBOX_MASTER_KEY"], expecting: "64 hex digits") { secrets in
      guard secrets[0].utf8.trimmingASCIIWhiteSpace.count == 64 else { return nil }
      return try? EncryptionKey(parsing: secrets[0].utf8)
    }
  }

  package func coding(for settings: LibrarySettings, form: ColumnForm) -> any PlaintextCoding {
    LockboxCoding(form: form, declared: settings[option: "type"].flatMap(LockboxCoding.Declared.init))
  }

  package func container(for settings: LibrarySettings, at place: ContainerPlace) throws -> any Container {
    try LockboxContainer(
      columnKey: LockboxContainer.columnKey(from: place.key, table: place.table, column: place.column),
      pad: settings.pad)
  }

  package func objection(to form: ColumnForm, under settings: LibrarySettings) -> FormatObjection? {
    guard settings.options["type"] == nil, form.kind != .text, form.kind != .unknown else { return nil }
    guard let type = Self.types[form.kind] else { return .unreadable(form, by: "Lockbox") }
    return FormatObjection(
      predicate: "is \(form.declared), and Lockbox seals such a value by the type that its model declares",
      remedy: "give the field `type: \(type)`; or `type: string`, if the model declares none")
  }

  package func modelLines(for field: ModelField) -> [String] {
    var options = [":" + field.name]
    if let type = field.settings[option: "type"], type != "string" { options.append("type: :\(type)") }
    if let pad = field.settings.pad { options.append("padding: \(pad == Self.padding ? "true" : String(pad))") }
    if field.storedColumn != field.name + "_ciphertext" {
      options.append("encrypted_attribute: \(field.storedColumn.debugDescription)")
    }
    if let (table, column) = field.keyNames {
      options.append("key_table: \(table.debugDescription), key_attribute: \(column.debugDescription)")
    }
    return ["has_encrypted \(options.joined(separator: ", ")), migrating: true"]
  }
}
