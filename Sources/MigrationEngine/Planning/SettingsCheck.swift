import FieldCrypto
import LibraryFormats
import StoreAPI
import Wording

/// Holds a field's settings against values that its application has sealed. It needs only the library's key.
struct SettingsCheck {
  private static let samples = 20

  private let tables: Tables
  private let keyring: any Keyring

  init(in tables: Tables) throws {
    self.tables = tables
    keyring = try tables.vault.hasKey ? tables.vault.keyring() : tables.vault.addingLibraryKeys(to: EmptyKeyring())
  }

  /// For the values that a new field holds, in its own format and in the one that it is converted from.
  func blockers(in draft: TableDraft) throws -> [Finding] {
    try draft.newFields.compactMap(draft.field).compactMap { field in
      if let source = field.source {
        guard source.isForeign, hasKey(of: source) else { return nil }
        let samples = try samples(of: source, in: draft.table)
        // Those that the application has converted itself need not open under the old key.
        let others = try hasKey(of: field) ? samples.filter { try !opens($0, in: field) } : samples
        return try objection(to: source, in: draft.record.name, given: others, mustOpen: true)
      }
      guard hasKey(of: field) else { return nil }
      return try objection(
        to: field, in: draft.record.name, given: samples(of: field, in: draft.table), mustOpen: false)
    }
  }

  /// Nil if the value proves the field's key and settings, or those of the format that it is converted from.
  func objection(to field: ProtectedField, in table: TableName, sample: [UInt8]) throws -> Finding? {
    var field = field
    if let source = field.source, source.library?.settings.format.resembles(Self.value(of: sample, in: source)) == true,
      try field.library == nil || !opens(Self.value(of: sample, in: field), in: field)
    {
      field = source
    }
    guard field.library != nil else {
      throw MigrationError(
        .usage, "\(table).\(field.column) is in no other library's format, or the sample is not",
        hint: "`\(command: .decrypt)` tries an envelope")
    }
    return try objection(to: field, in: table, given: [Self.value(of: sample, in: field)], mustOpen: true)
  }

  /// Bytes come in hex, or else in base64.
  private static func value(of sample: [UInt8], in field: ProtectedField) -> Value {
    let text = sample[...].trimmingASCIIWhiteSpace
    guard field.storage == .bytes else { return Value(.text, text) }
    let decoded =
      Hex.decode(text.starts(with: #"\x"#.utf8) ? text.dropFirst(2) : text)
      ?? Data(base64Encoded: Data(text)).map(Array.init)
    return Value(.blob, decoded?[...] ?? text)
  }

  private func hasKey(of field: ProtectedField) -> Bool {
    guard field.library != nil else { return false }
    return field.libraryKey?.variables.allSatisfy { keyring.secret(named: $0) != nil } ?? tables.vault.hasKey
  }

  private func opens(_ stored: Value, in field: ProtectedField) throws -> Bool {
    try field.library.map { try field.makeFormat($0, keyring: keyring).judge(stored).opens } ?? false
  }

  private func samples(of field: ProtectedField, in table: TableCatalog) throws -> [Value] {
    guard let format = field.library?.settings.format, let column = table[column: field.storedColumn] else { return [] }
    let sieve = format.marker.map { Search.Sieve(holding: [], startingWith: [$0]) }
    let searched = Search.Column(name: column.name, isBytes: column.type.base == "bytea", sieve: sieve)
    var found: [Value] = []
    try tables.search(Search(table: table.name, columns: [searched], includesPartitions: true)) { _, value in
      if format.resembles(value) { found.append(Value(value.type, Array(value.bytes)[...])) }
      return found.count < Self.samples
    }
    return found
  }

  /// One value that fits is enough, since the others may be from before a change of the application's.
  private func objection(to field: ProtectedField, in table: TableName, given samples: [Value], mustOpen: Bool) throws
    -> Finding?
  {
    guard let library = field.library, !samples.isEmpty else { return nil }
    let format = try field.makeFormat(library, keyring: keyring)
    let verdicts = try samples.map(format.judge)
    if verdicts.contains(where: { $0.opens && $0.objection == nil }) { return nil }
    if let objection = verdicts.lazy.compactMap(\.objection).first {
      return Finding(.formatMismatch, table, field.column, objection.predicate, remedy: Advice(objection.remedy))
    }
    let place = field.isForeign ? "its `from`" : "the field"
    for (setting, var other) in alternatives(to: field, in: table) where hasKey(of: other) {
      other.library?.keyID = nil
      guard samples.contains(where: { (try? opens($0, in: other)) == true }) else { continue }
      return Finding(
        .formatMismatch, table, field.column, "holds values that the application has sealed with `\(setting)`",
        remedy: "give \(place) `\(setting)`")
    }
    guard mustOpen else { return nil }
    let variables = field.libraryKey.map { " in " + $0.variables.joined(separator: " and ") } ?? ""
    return Finding(
      .wrongKey, table, field.column,
      "has `\(library.settings.format.name)` ciphertext that does not open under the key that was given",
      remedy: "give the application's key\(variables), and check the options of \(place)")
  }

  private func alternatives(to field: ProtectedField, in table: TableName) -> [(String, ProtectedField)] {
    guard let library = field.library else { return [] }
    let options = library.settings.alternatives.map { setting, settings in
      var other = field
      other.library?.settings = settings
      return (setting, other)
    }
    guard library.settings.format.twinSuffix != nil else { return options }
    return options
      + [table.name, table.qualified].filter { $0 != library.table }.map { name in
        var other = field
        other.library?.table = name
        return ("context: \(name).\(library.column)", other)
      }
  }
}
