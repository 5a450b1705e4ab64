import Primitives

/// Why a key, a value or a stream could not be used. It never holds a key or a value, so it is safe to log.
///
///     do {
///       email = try field.open(String.self, from: stored)
///     } catch let error as FieldCryptoError where error.kind == .foreign {
///       // Written under a key that this process has not been given.
///     }
public struct FieldCryptoError: Error, Sendable, CustomStringConvertible {
  /// The kind of failure. Later releases may add kinds, so a `switch` needs a `default`.
  public struct Kind: Hashable, Sendable, CustomStringConvertible {
    /// The kind's name.
    public let description: String

    /// A key cannot be read, or is not 32 bytes.
    public static let invalidKey = Kind(description: "invalidKey")
    /// A value or a stream has been altered or cut off.
    public static let damaged = Kind(description: "damaged")
    /// A value or a stream is under a key that was not given.
    public static let foreign = Kind(description: "foreign")
    /// A value is authentic, but was sealed for another column or row.
    public static let misplaced = Kind(description: "misplaced")
    /// A value is not encrypted, and its field does not accept plaintext.
    public static let plaintext = Kind(description: "plaintext")
    /// A value cannot be converted to or from the Swift type.
    public static let typeMismatch = Kind(description: "typeMismatch")
    /// The call does not fit the field, as when a row key is missing.
    public static let misuse = Kind(description: "misuse")
    /// A file cannot be read or written, or OpenSSL has failed.
    public static let system = Kind(description: "system")
  }

  /// What a program should decide by.
  public let kind: Kind
  /// What a person should read. Its wording may change.
  public let description: String
  /// The `errno` of a `system` error.
  package var errorNumber: Int32?

  package init(_ kind: Kind, _ description: String) {
    self.kind = kind
    self.description = description
  }

  /// Keeps `CryptoError`, which an application cannot name, from leaving the public API.
  @inline(__always)
  package static func translating<Result>(_ body: () throws -> Result) throws -> Result {
    do {
      return try body()
    } catch let error as CryptoError {
      throw FieldCryptoError(error.kind, error.description)
    } catch let error as PrimitiveError {
      if case .messageTooLong = error { throw FieldCryptoError(.misuse, error.description) }
      throw FieldCryptoError(.system, error.description)
    }
  }
}

extension CryptoError {
  fileprivate var kind: FieldCryptoError.Kind {
    switch self {
    case .malformedKey, .unreadableKeyFile, .missingKey: .invalidKey
    case .wrongWrappingKey: .foreign
    case .streamTruncated, .streamAltered, .damagedWrappedKey, .costOutOfBounds: .damaged
    case .streamTooLong: .misuse
    default: .system
    }
  }
}
