#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Seals and opens the values of one column, in the envelope that `migrator` writes.
///
///     let email = EncryptedField(
///       table: "customers", column: "email", dialect: .postgres, keys: FieldKeys(key), acceptsPlaintext: false)
///     let stored = try email.seal("ada@example.com")
///     let address = try email.open(String.self, from: stored)
///
/// Make one for each column and keep it, since it holds ready ciphers. Any number of threads may use it at once, and
/// so may both sides of a `fork`. Every error is a ``FieldCryptoError``.
///
/// Strings, `Data`, integers, `Double`, `Float`, `Decimal` and `Bool` are sealed as the database spells them. Any other
/// type goes by its `Codable` form: a string or an integer if it encodes as one, as a `UUID` or an enum does, and JSON
/// otherwise. A bare `Date` is refused, because columns spell dates in many ways: use the column's text or number.
///
/// Blind indexes and twins are compared as bytes. A `Decimal` drops the last zero of `12.50`, and Postgres spaces
/// `jsonb` in its own way, so for such a column with `lookup` or `into`, use the database's text as a `String`. A
/// Postgres array is JSON once it is sealed; until then it is `{a,b}`, which opens only as a `String`. A value that
/// SQLite returns as a number is plaintext: take it as it is, since SQLite rounds a real when it makes it text.
///
/// It knows only whole envelopes: neither other libraries' formats, nor a document with `paths`.
public struct EncryptedField: Sendable {
  /// What a sealed value is tied to. It must be the policy's `bind`.
  public struct Binding: Hashable, Sendable {
    /// As a policy spells it.
    package let name: String

    /// A value opens only in its own column.
    public static let column = Binding(name: "column")
    /// A value opens only in its own column and row, so every call needs the row's key.
    public static let row = Binding(name: "row")
    /// `bind: none`: a value opens anywhere.
    public static let unbound = Binding(name: "none")
  }

  private let context: String
  private let dialect: DatabaseDialect
  private let bindsRow: Bool
  private let acceptsPlaintext: Bool
  private let formats: Pool<Desk>

  /// What one thread needs, kept from call to call.
  private final class Desk {
    /// A larger buffer is let go of.
    private static let keptBytes = 4096

    let format: EnvelopeFormat
    private var stored: [UInt8] = []
    private var opened: [UInt8] = []

    init(_ format: EnvelopeFormat) {
      self.format = format
    }

    func open<Result>(
      _ bytes: UnsafeRawBufferPointer, as type: ValueType, in row: RowContext,
      _ read: (ValueClass, _ stored: Value, _ opened: ArraySlice<UInt8>) throws -> Result
    ) throws -> Result {
      var (stored, opened) = ([UInt8](), [UInt8]())
      swap(&stored, &self.stored)
      swap(&opened, &self.opened)
      defer {
        opened.wipe()
        opened.removeAll(keepingCapacity: bytes.count <= Self.keptBytes)
        stored.removeAll(keepingCapacity: bytes.count <= Self.keptBytes)
        (self.stored, self.opened) = (stored, opened)
      }
      stored.append(contentsOf: bytes)
      let value = Value(type, stored[...])
      return try read(format.open(value, in: row, into: &opened), value, opened[...])
    }
  }

  /// - Parameters:
  ///   - table: The table's name without a schema, as the catalog spelled it at the first run.
  ///   - column: The name in the policy at the first run, even if the ciphertext is in a twin column.
  ///   - dialect: The kind of database.
  ///   - bind: The policy's `bind`.
  ///   - pad: The policy's `pad` in bytes, which for `true` is 32. Padded values open whatever it is.
  ///   - keys: The keys to seal and open with.
  ///   - acceptsPlaintext: Whether a value that is not encrypted opens as itself, as a half-migrated column needs.
  ///     Turn it off afterwards: until then, whoever can write to the column can plant a value without the key.
  public init(
    table: String, column: String, dialect: DatabaseDialect, bind: Binding = .column, pad: Int? = nil, keys: FieldKeys,
    acceptsPlaintext: Bool
  ) {
    self.init(
      context: "\(table).\(column)", dialect: dialect, bind: bind, pad: pad, keys: keys,
      acceptsPlaintext: acceptsPlaintext)
  }

  /// For a field that has a `context` in the policy. A table's `context` goes in the other initializer's `table`.
  public init(
    context: String, dialect: DatabaseDialect, bind: Binding = .column, pad: Int? = nil, keys: FieldKeys,
    acceptsPlaintext: Bool
  ) {
    self.context = context
    self.dialect = dialect
    self.acceptsPlaintext = acceptsPlaintext
    bindsRow = bind == .row
    formats = Pool {
      let padding = Padding(toMultipleOf: pad)
      guard pad == nil || padding != nil else {
        throw FieldCryptoError(.misuse, "\(context): `pad` must be in \(Padding.sizes)")
      }
      return Desk(
        try EnvelopeFormat(
          context: bind == .unbound ? nil : context, bindsRow: bind == .row, padding: padding,
          keyring: KeySet(current: keys.current, earlier: keys.others)))
    }
  }

  /// The text to store for `value`. It differs on every call.
  ///
  /// - Parameters:
  ///   - value: The plaintext.
  ///   - row: The values of the row's key, in order, if the field is bound to its row.
  public func seal(_ value: some Encodable, row: [any Encodable] = []) throws -> String {
    let (plaintext, row) = try (Plaintext.value(of: value, in: dialect, for: context), rowContext(row))
    var stored: [UInt8] = []
    _ = try withDesk { try $0.format.seal(plaintext, in: row, into: &stored) }
    return String(decoding: stored, as: UTF8.self)
  }

  /// Seals a value that may be NULL, which stays NULL.
  public func seal(_ value: (some Encodable)?, row: [any Encodable] = []) throws -> String? {
    try value.map { value -> String in try seal(value, row: row) }
  }

  /// The value that a column's text stands for. A damaged, foreign or misplaced value throws.
  ///
  /// - Parameters:
  ///   - type: What to read the plaintext as.
  ///   - stored: What the column holds.
  ///   - row: The values of the row's key, in order, if the field is bound to its row.
  @_specialize(where Plain == String)
  public func open<Plain: Decodable>(_ type: Plain.Type, from stored: String, row: [any Encodable] = []) throws -> Plain
  {
    var stored = stored
    return try stored.withUTF8 { try open(type, UnsafeRawBufferPointer($0), as: .text, row: row) }
  }

  /// Opens a value that may be NULL, which gives nil.
  @_disfavoredOverload
  public func open<Plain: Decodable>(_ type: Plain.Type, from stored: String?, row: [any Encodable] = []) throws
    -> Plain?
  {
    try stored.map { stored -> Plain in try open(type, from: stored, row: row) }
  }

  /// Opens a value that was read as bytes, as from a SQLite column in which plaintext blobs remain.
  public func open<Plain: Decodable>(_ type: Plain.Type, from stored: Data, row: [any Encodable] = []) throws -> Plain {
    try stored.withUnsafeBytes { try open(type, $0, as: .blob, row: row) }
  }

  private func open<Plain: Decodable>(
    _ type: Plain.Type, _ bytes: UnsafeRawBufferPointer, as kind: ValueType, row: [any Encodable]
  ) throws -> Plain {
    let row = try rowContext(row)
    return try withDesk { try $0.open(bytes, as: kind, in: row) { try read(type, found: $0, in: $1, opened: $2) } }
  }

  private func read<Plain: Decodable>(
    _ type: Plain.Type, found: ValueClass, in stored: Value, opened: ArraySlice<UInt8>
  ) throws -> Plain {
    switch found {
    case .sealed(let found):
      return try Plaintext.read(type, from: Value(found, opened), for: context)
    case .plaintext where acceptsPlaintext:
      let isBytea = dialect == .postgres && type == Data.self
      return try Plaintext.read(type, from: isBytea ? Self.decodingBytea(stored) : stored, for: context)
    case .plaintext: throw failure(.plaintext, "the value is not encrypted")
    case .misplaced: throw failure(.misplaced, "the value was sealed for another column or row, or with another `bind`")
    case .foreign: throw failure(.foreign, "the value is sealed under a key that was not given")
    default: throw failure(.damaged, "the value is altered or cut off")
    }
  }

  /// A `bytea` column is text from the start of a run, and its plaintext is then in hex.
  private static func decodingBytea(_ stored: Value) -> Value {
    guard stored.type == .text, stored.bytes.starts(with: #"\x"#.utf8),
      let bytes = Hex.decode(stored.bytes.dropFirst(2))
    else { return stored }
    return Value(.blob, bytes[...])
  }

  private func rowContext(_ key: [any Encodable]) throws -> RowContext {
    guard key.isEmpty != bindsRow else {
      throw failure(.misuse, bindsRow ? "the field is bound to its row: give `row`" : "`row` needs `bind: .row`")
    }
    guard bindsRow else { return RowContext() }
    return RowContext(values: try key.map { try Plaintext.value(of: $0, in: dialect, for: context) })
  }

  private func withDesk<Result>(_ body: (Desk) throws -> Result) throws -> Result {
    let desk = try FieldCryptoError.translating(formats.borrow)
    defer { formats.takeBack(desk) }
    return try FieldCryptoError.translating { try body(desk) }
  }

  private func failure(_ kind: FieldCryptoError.Kind, _ message: String) -> FieldCryptoError {
    FieldCryptoError(kind, "\(context): \(message)")
  }
}
