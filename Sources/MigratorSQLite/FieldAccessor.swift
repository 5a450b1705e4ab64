import FieldCrypto
import LibraryFormats
import MigrationEngine
import MigrationPolicy
import Wording

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Reads and writes the values of one field of a policy, in whatever format that gives it.
///
///     let content = try policy.field("entries.content", keys: FieldKeys(key))
///     let reading = try content.read(String.self, from: row.sealed, plaintext: row.content)
///     if reading.wasPlaintext { try await migrator.seal(row: [row.id], in: "entries") }
///
/// Make one for each field and keep it. Any number of threads may use it at once. Every error is a `FieldCryptoError`.
public struct FieldAccessor: Sendable {
  /// What a row holds.
  public struct Reading<Plain> {
    /// Nil for NULL.
    public let value: Plain?
    /// Whether no run has reached it yet.
    public let wasPlaintext: Bool
  }

  private final class Desk {
    let format: any ValueFormat

    init(_ format: any ValueFormat) { self.format = format }
  }

  private let field: ProtectedField
  private let dialect: DatabaseDialect
  private let acceptsPlaintext: Bool
  /// Whether what is sealed is `JSONEncoder`'s text for the value.
  private let isJSON: Bool
  private let formats: Pool<Desk>

  fileprivate init(_ given: ProtectedField, keyring: any Keyring, dialect: DatabaseDialect, acceptsPlaintext: Bool) {
    var field = given
    isJSON = field.member != nil || field.paths != nil || field.library?.settings.options["encoding"] == "json"
    field.library?.settings.options["encoding"] = nil
    self.field = field
    self.dialect = dialect
    self.acceptsPlaintext = acceptsPlaintext
    formats = Pool { [field] in Desk(try field.makeFormat(keyring: keyring)) }
  }

  /// - Parameters:
  ///   - type: What to read it as. For a record, that is a type with the record's members.
  ///   - stored: What the field's column holds, or its twin.
  ///   - plaintext: What the column beside a twin holds. It counts only while the twin is empty.
  ///   - row: The values of the row's key, if the field is bound to its row.
  /// - Returns: The value, and whether it has yet to be encrypted.
  /// - Throws: For a value that is damaged, misplaced or under another key.
  public func read<Plain: Decodable>(
    _ type: Plain.Type, from stored: Data?, plaintext: Plain? = nil, row: [any Encodable] = []
  ) throws -> Reading<Plain> {
    guard let stored, !(stored.isEmpty && field.twin != nil) else {
      if plaintext != nil && !acceptsPlaintext { throw failure(.plaintext, "the value is not encrypted") }
      return Reading(value: plaintext, wasPlaintext: plaintext != nil)
    }
    let isText = field.twin == nil && String(validating: stored, as: UTF8.self) != nil
    let value = Value(isText ? .text : .blob, ArraySlice(stored))
    var opened: [UInt8] = []
    switch try using({ try $0.open(value, in: context(of: row), into: &opened) }) {
    case .sealed(let found): return Reading(value: try decode(type, Value(found, opened[...])), wasPlaintext: false)
    case .sealedNull: return Reading(value: nil, wasPlaintext: false)
    case .nothingToSeal: return Reading(value: try decode(type, value), wasPlaintext: false)
    case .partlySealed(let found) where acceptsPlaintext:
      return Reading(value: try decode(type, Value(found, opened[...])), wasPlaintext: true)
    case .plaintext where field.twin == nil && (acceptsPlaintext || (stored.isEmpty && field.keepsEmpty == true)):
      return Reading(
        value: try Plaintext.read(type, from: value, for: field.context),
        wasPlaintext: !stored.isEmpty || field.keepsEmpty != true)
    case .plaintext where field.twin == nil, .partlySealed: throw failure(.plaintext, "the value is not encrypted")
    case .misplaced: throw failure(.misplaced, "the value was sealed for another column or row")
    case .foreign, .unavailable: throw failure(.foreign, "the value is sealed under a key that was not given")
    default: throw failure(.damaged, "the value is altered, cut off, or under another key")
    }
  }

  /// The same, for a column that is read as text.
  @_disfavoredOverload
  public func read<Plain: Decodable>(
    _ type: Plain.Type, from stored: String?, plaintext: Plain? = nil, row: [any Encodable] = []
  ) throws -> Reading<Plain> {
    try read(type, from: stored.map { Data($0.utf8) }, plaintext: plaintext, row: row)
  }

  /// What to store in a column of blobs. Every format but CryptoKit's belongs in a column of text: see ``sealText(_:row:)``.
  public func seal(_ value: some Encodable, row: [any Encodable] = []) throws -> Data {
    var plaintext =
      try isJSON ? Value(.json, ArraySlice(encode(value))) : Plaintext.value(of: value, in: dialect, for: field.context)
    if field.keepsEmpty == true && plaintext.bytes.isEmpty && plaintext.type == .text { return Data() }
    if field.library != nil { plaintext.type = .text }
    var stored: [UInt8] = []
    _ = try using { try $0.seal(plaintext, in: context(of: row), into: &stored) }
    return Data(stored)
  }

  /// What to store in a column of text.
  public func sealText(_ value: some Encodable, row: [any Encodable] = []) throws -> String {
    guard let text = String(validating: try seal(value, row: row), as: UTF8.self) else {
      throw failure(.misuse, "its format stores bytes")
    }
    return text
  }

  /// A coder's own error is dropped, since it may quote the value.
  private func encode(_ value: some Encodable) throws -> Data {
    guard let json = try? JSONEncoder().encode(value) else {
      throw failure(.typeMismatch, "the value cannot be written as JSON")
    }
    return json
  }

  private func decode<Plain: Decodable>(_ type: Plain.Type, _ value: Value) throws -> Plain? {
    guard isJSON else { return try Plaintext.read(type, from: value, for: field.context) }
    do {
      return try JSONDecoder().decode(Plain?.self, from: Data(value.bytes))
    } catch {
      throw failure(.typeMismatch, "the value cannot be read as \(type)")
    }
  }

  private func context(of row: [any Encodable]) throws -> RowContext {
    guard row.isEmpty != (field.bind == .row) else { throw failure(.misuse, "`row` goes with `bind: row`") }
    return row.isEmpty
      ? RowContext() : RowContext(values: try row.map { try Plaintext.value(of: $0, in: dialect, for: field.context) })
  }

  private func using<Result>(_ body: (any ValueFormat) throws -> Result) throws -> Result {
    try FieldCryptoError.translating { try formats.withElement { try body($0.format) } }
  }

  private func failure(_ kind: FieldCryptoError.Kind, _ message: String) -> FieldCryptoError {
    FieldCryptoError(kind, "\(field.context): \(message)")
  }
}

extension Migrator.Policy {
  /// The reader and writer of `table.column`. A record goes by the name of its twin.
  ///
  /// - Parameters:
  ///   - name: As the policy spells it.
  ///   - keys: The main keys, from which a tier's is derived; under `key_per`, the owner's.
  ///   - dialect: Decides how numbers and booleans are spelled.
  ///   - acceptsPlaintext: Turn it off once the store is finalized: until then, whoever can write to it can plant a value.
  ///   - secrets: What the keys of other libraries' formats are made from.
  /// - Returns: An accessor to keep.
  /// - Throws: If the policy has no such field, or a key is missing.
  public func field(
    _ name: String, keys: FieldKeys, dialect: DatabaseDialect = .sqlite, acceptsPlaintext: Bool = true,
    secrets: [String: String] = [:]
  ) throws(MigratorError) -> FieldAccessor {
    do {
      let fields = checked.tables.flatMap { table in table.fields.map { (table, $0) } }
      guard
        let (table, entry) = fields.first(where: {
          "\($0.name.value).\((($1.member == nil ? nil : $1.into) ?? $1.name).value)" == name
        })
      else {
        throw MigrationError(
          .usage, "the policy has no such field", hint: "write table.column; a record goes by the name of its twin")
      }
      let keyring = LibraryKeys(secrets: secrets).added(to: KeySet(current: keys.current, earlier: keys.others))
      let field = ProtectedField(entry, of: table)
      _ = try field.makeFormat(keyring: keyring)
      return FieldAccessor(field, keyring: keyring, dialect: dialect, acceptsPlaintext: acceptsPlaintext)
    } catch {
      throw MigratorError(MigrationError(error))
    }
  }
}
