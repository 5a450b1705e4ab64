import FieldCrypto

/// How one library lays out an AES-256-GCM message. None has associated data, and none records a value's type.
package protocol Container: AnyObject {
  /// The plaintext, or the class of a value that does not open.
  func open(_ stored: Value) throws -> Opening
  func openUnderEarlierKey(_ stored: Value) throws -> [UInt8]?
  func seal(_ plaintext: [UInt8]) throws -> Value
}

extension Container {
  /// Only a format that is under the main key has earlier keys.
  package func openUnderEarlierKey(_ stored: Value) throws -> [UInt8]? { nil }
}

package enum Opening {
  case opened([UInt8])
  case refused(ValueClass)
}

/// A format that an application's own library reads.
///
/// With no marker, a failure proves nothing: `damaged` then only means that the value could be ciphertext.
package final class LibraryFormat: ValueFormat {
  private let coding: any PlaintextCoding
  private let container: any Container

  package init(_ settings: LibrarySettings, shape: ValueShape, at place: ContainerPlace) throws {
    coding = settings.coding(for: shape)
    container = try settings.format.container(for: settings, at: place)
  }

  package func open(_ stored: Value, in row: RowContext, into plaintext: inout [UInt8]) throws -> ValueClass {
    switch try container.open(stored) {
    case .refused(let found):
      return found
    case .opened(let bytes):
      // Authentic, but not of the type that the policy declares, so we cannot say what it stands for.
      guard let value = coding.decode(bytes) else { return .foreign }
      plaintext += value.bytes
      return .sealed(value.type)
    }
  }

  package func canSeal(_ plaintext: Value) -> Bool { coding.isExact(for: plaintext) }

  package func seal(_ plaintext: Value, in row: RowContext, into stored: inout [UInt8]) throws -> ValueType {
    guard let bytes = coding.encode(plaintext) else { throw CryptoError.notOfDeclaredType }
    return try append(bytes, to: &stored)
  }

  package func reseal(_ stored: Value, in row: RowContext, into resealed: inout [UInt8]) throws -> ValueType? {
    try container.openUnderEarlierKey(stored).map { try append($0, to: &resealed) }
  }

  private func append(_ plaintext: [UInt8], to stored: inout [UInt8]) throws -> ValueType {
    let value = try container.seal(plaintext)
    stored += value.bytes
    return value.type
  }
}
