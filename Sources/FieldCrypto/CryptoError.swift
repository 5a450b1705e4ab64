/// What can go wrong with a key, a cipher or a stream. No case holds the bytes of a key or of a value.
package enum CryptoError: Error, Equatable, CustomStringConvertible {
  /// Why a text is not a key.
  package enum KeyFault: Equatable, Sendable {
    case empty
    case utf16
    case innerWhiteSpace
    case unknownEncoding
    case hexDigits(Int)
    case bytes(Int)
    case tooLong(limit: Int)
  }

  case malformedKey(KeyFault)
  case unreadableKeyFile(path: String, reason: String)
  case missingKey(KeyPurpose)
  case wrongWrappingKey
  case damagedWrappedKey
  case costOutOfBounds(String, ClosedRange<Int>)
  case rowBindingWithoutContext
  case notOfDeclaredType

  case streamTruncated
  case streamAltered
  case streamClosed
  case streamTooLong

  package var description: String {
    switch self {
    case .malformedKey(let fault): "\(fault.cause); a key is 32 bytes, as 44 characters of base64 or 64 hex digits"
    case .unreadableKeyFile(let path, let reason): "cannot read the key file \(path): \(reason)"
    case .missingKey(let purpose): "there is no key for \(purpose)"
    case .wrongWrappingKey: "the stored key was wrapped under another key"
    case .damagedWrappedKey: "the stored key is damaged, or was wrapped for another use"
    case .costOutOfBounds(let name, let bounds):
      "the key derivation's \(name) must be from \(bounds.lowerBound) to \(bounds.upperBound)"
    case .rowBindingWithoutContext: "a value cannot be bound to its row without being bound to its column"
    case .notOfDeclaredType: "the value is not of the type that the field's format takes"

    case .streamTruncated: "the encrypted stream is cut off"
    case .streamAltered: "the encrypted stream does not authenticate: it is altered, cut off, or under another key"
    case .streamClosed: "the encrypted stream has already finished or failed"
    case .streamTooLong: "the encrypted stream is past the limit of 2^32 segments"

    }
  }
}

extension CryptoError.KeyFault {
  fileprivate var cause: String {
    switch self {
    case .empty: "the key is empty"
    case .utf16: "the key is saved as UTF-16, not as UTF-8"
    case .innerWhiteSpace: "the key has a space or a line break inside it"
    case .unknownEncoding: "the key is neither base64 nor hex"
    case .hexDigits(let count): "the key has \(count) hex digits"
    case .bytes(let count): "the key is base64 of \(count) bytes"
    case .tooLong(let limit): "the key is longer than \(limit) bytes"
    }
  }
}
