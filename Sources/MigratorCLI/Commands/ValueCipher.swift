import FieldCrypto
import MigrationEngine
import MigrationPolicy
import OwnerKeys
import Wording

/// Seals or opens single values of one field, away from any table.
struct ValueCipher {
  /// Where a value belongs, as the operator wrote it. No error repeats any of it: it may be the value, misplaced.
  struct Place: Sendable {
    /// `table.column`, perhaps after a schema.
    var field: String
    /// The values of the row's key.
    var row: [String]
    var bind: FieldPolicy.Binding?

    init(field: String, row: [String], bind: FieldPolicy.Binding?) {
      self.field = field
      self.row = row
      self.bind = bind
    }
  }

  /// Whether the settings are a database's, rather than the defaults.
  let isRecorded: Bool
  private let format: any ValueFormat
  private let row: RowContext

  /// For a field that no database has recorded: an envelope, under the names as they were written.
  init(_ place: Place, keyring: any Keyring) throws {
    let names = place.field.split(separator: ".", omittingEmptySubsequences: false)
    guard (2...3).contains(names.count), !names.contains(where: \.isEmpty) else {
      throw MigrationError(.usage, "--field takes TABLE.COLUMN", hint: "write it as in --field customers.email")
    }
    let bind = place.bind ?? (place.row.isEmpty ? .column : .row)
    guard place.row.isEmpty != (bind == .row) else {
      throw MigrationError(.usage, "--row and `--bind row` go together", hint: "leave --bind out, or give the row")
    }
    let context = bind == .unbound ? nil : names.suffix(2).joined(separator: ".")
    try self.init(EnvelopeFormat(context: context, bindsRow: bind == .row, keyring: keyring), place, isRecorded: false)
  }

  init(_ place: Place, of field: ProtectedField, keyring: any Keyring) throws {
    let setting = "\(field.context) has `bind: \(field.bind.rawValue)`"
    guard place.bind ?? field.bind == field.bind else {
      throw MigrationError(.usage, setting, hint: "leave --bind out")
    }
    let key = field.bind == .row ? field.rowKey : []
    guard place.row.count == key.count else {
      throw MigrationError(
        .usage, setting,
        hint: key.isEmpty ? "leave --row out" : "give one --row for each of: \(key.joined(separator: ", "))")
    }
    try self.init(field.makeFormat(keyring: keyring), place, isRecorded: true)
  }

  private init(_ format: any ValueFormat, _ place: Place, isRecorded: Bool) {
    self.format = format
    self.isRecorded = isRecorded
    row = RowContext(values: place.row.map(Value.init(text:)))
  }

  func seal(_ plaintext: Value) throws -> Value {
    var bytes: [UInt8] = []
    switch try format.open(plaintext, in: row, into: &bytes) {
    case .sealed, .misplaced:
      throw MigrationError(.usage, "the value is already encrypted", hint: "`\(command: .decrypt)` opens it")
    case .malformed: throw Self.malformed
    case .nothingToSeal:
      throw MigrationError(
        .failed, "the field's `paths` select nothing in this document, so nothing would be encrypted",
        hint: "give the column's whole JSON document; names are case-sensitive")
    default: bytes = []
    }
    return Value(try format.seal(plaintext, in: row, into: &bytes), bytes[...])
  }

  /// Opens the first of `readings` that is authentic. They are the ways to take the same input.
  func open(anyOf readings: [Value]) throws -> Value {
    var first: ValueClass?
    for stored in readings {
      var bytes: [UInt8] = []
      switch try format.open(stored, in: row, into: &bytes) {
      case .sealed(let type), .partlySealed(let type): return Value(type, bytes[...])
      case let other: first = first ?? other
      }
    }
    throw Self.refusal(of: first ?? .plaintext)
  }

  private static let malformed = MigrationError(
    .failed, "the value is not a document that the field can hold", hint: "give the column's whole JSON document")

  private static func refusal(of found: ValueClass) -> MigrationError {
    switch found {
    case .misplaced:
      MigrationError(
        .failed, "the value is authentic, but was sealed for another place",
        hint: "check --field, --row and --bind; an envelope's `aad` is its place, in base64url")
    case .foreign, .unavailable, .partlyUnavailable, .partlyReadable(_, isDamaged: false):
      MigrationError(.usage, "the value is sealed under another key", hint: "give the key whose id the value names")
    case .damaged, .partlyReadable:
      MigrationError(.failed, "the value is altered or cut off", hint: "check that all of it was copied")
    case .malformed: malformed
    default:
      MigrationError(
        .failed, "the value is not encrypted in this field's format",
        hint: "give it as it is stored; any format but the envelope needs --database")
    }
  }
}

extension ValueCipher {
  /// With the field's recorded settings, if it has any.
  init(_ place: Place, owner: String?, in database: OpenDatabase) throws {
    let tables = database.tables
    let vault = database.vault
    self = try database.runner.attempting {
      guard let field = try owner == nil ? try? tables.recordedField(place.field) : tables.recordedField(place.field)
      else {
        return try ValueCipher(place, keyring: vault.keyring())
      }
      guard let table = tables.state.tables.first(where: { $0.fields.contains(field) }), table.hasOwners else {
        return try ValueCipher(place, of: field, keyring: vault.keyring())
      }
      guard let owner else {
        throw MigrationError(.usage, "\(table.name) has a key for each owner", hint: "add --owner ID")
      }
      let key = try KeyPerOwner(in: database).storedKey(ofOwner: owner)
      return try ValueCipher(place, of: field, keyring: KeySet(current: key, earlier: key.earlier))
    }
  }
}
