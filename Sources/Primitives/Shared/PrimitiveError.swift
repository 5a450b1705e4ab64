/// A failure of the back end. No case holds the bytes of a key or of a value.
package enum PrimitiveError: Error, Equatable, CustomStringConvertible {
  case messageTooLong(bytes: Int)
  /// The bytes are not a key on the curve.
  case invalidKeyEncoding
  case failure(library: String, operation: String, reason: String)

  package var description: String {
    switch self {
    case .messageTooLong(let bytes): "a value of \(bytes) bytes is past the limit of 2 GiB"
    case .invalidKeyEncoding: "the bytes are not a key"
    case .failure(let library, let operation, let reason): "\(library) could not \(operation): \(reason)"
    }
  }
}
