/// Computes one field's blind index: the text to store beside a sealed value, and to search for.
///
///     let index = LookupIndex(
///       table: "customers", column: "email", dialect: .postgres, normalize: [.lowercase], key: .firstDataKey(key))
///     let text = try index.index(of: "Ada@example.com")  // WHERE email_bidx = ?
///
/// Any number of threads may use it at once. Every error is a ``FieldCryptoError``.
public struct LookupIndex: Sendable {
  /// A step of the policy's `normalize`.
  public struct Normalization: Hashable, Sendable {
    package let rule: BlindIndex.Normalization

    /// Turns `A` to `Z` into `a` to `z`.
    public static let lowercase = Normalization(rule: .lowercase)
    /// Lowers every letter that Unicode has, as `citext` and Postgres's `lower()` compare.
    public static let casefold = Normalization(rule: .casefold)
    /// Removes white space from both ends.
    public static let trim = Normalization(rule: .trim)
    /// Keeps only `0` to `9`.
    public static let digits = Normalization(rule: .digits)
  }

  /// The key of a database's indexes. It stays the same when the data key changes.
  public struct Key: Sendable {
    fileprivate let keyring: KeySet

    /// Names it, and is no secret. If this is not the `lookup_key_id` of `migrator status`, searches find nothing.
    public var id: KeyID {
      get throws { try FieldCryptoError.translating { try keyring.lookupKey().id } }
    }

    /// Derives it from the key of the database's first run.
    public static func firstDataKey(_ key: EncryptionKey) -> Key { Key(keyring: KeySet(current: key)) }

    /// Takes the lookup key itself, which can search but not decrypt.
    public static func lookupKey(_ key: EncryptionKey) -> Key { Key(keyring: KeySet(current: key, lookup: key)) }
  }

  private let context: String
  private let dialect: DatabaseDialect
  private let indexes: Pool<BlindIndex>

  /// The names are those of the ``EncryptedField``, and `normalize` has the policy's steps in the policy's order.
  public init(table: String, column: String, dialect: DatabaseDialect, normalize: [Normalization] = [], key: Key) {
    self.init(context: "\(table).\(column)", dialect: dialect, normalize: normalize, key: key)
  }

  /// For a field that has a `context` in the policy.
  public init(context: String, dialect: DatabaseDialect, normalize: [Normalization] = [], key: Key) {
    self.context = context
    self.dialect = dialect
    indexes = Pool { try BlindIndex(context: context, normalize: normalize.map(\.rule), keyring: key.keyring) }
  }

  /// 64 hex digits, equal for values whose plaintext is equal once normalized.
  public func index(of value: some Encodable) throws -> String {
    let plaintext = try Plaintext.value(of: value, in: dialect, for: context)
    var text: [UInt8] = []
    try FieldCryptoError.translating { try indexes.withElement { try $0.index(of: plaintext.bytes, into: &text) } }
    return String(decoding: text, as: UTF8.self)
  }

  /// The index of a value that may be NULL, whose index is NULL.
  public func index(of value: (some Encodable)?) throws -> String? {
    try value.map { value -> String in try index(of: value) }
  }
}
