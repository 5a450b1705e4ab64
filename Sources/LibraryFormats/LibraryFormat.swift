import FieldCrypto

/// How one library lays out an encrypted message. None records a value's type.
package protocol Container: AnyObject {
  /// The plaintext, or the class of a value that does not open.
  func open(_ stored: Value) throws -> Opening
  func openUnderEarlierKey(_ stored: Value) throws -> [UInt8]?
  func seal(_ plaintext: [UInt8]) throws -> Value
  /// Whether the last value that opened is laid out in another way than it would be sealed now.
  var isLastOutdated: Bool { get }
  /// What a value that the application has sealed says against these settings. `plaintext` is nil if it did not open.
  func objection(to stored: Value, holding plaintext: [UInt8]?) throws -> FormatObjection?
}

extension Container {
  /// Only a format that is under the main key has earlier keys.
  package func openUnderEarlierKey(_ stored: Value) throws -> [UInt8]? { nil }

  package var isLastOutdated: Bool { false }

  package func objection(to stored: Value, holding plaintext: [UInt8]?) throws -> FormatObjection? { nil }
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

  package private(set) var isLastOutdated = false

  package init(_ settings: LibrarySettings, form: ColumnForm, at place: ContainerPlace) throws {
    coding = settings.coding(for: form)
    container = try settings.format.container(for: settings, at: place)
  }

  package func open(_ stored: Value, in row: RowContext, into plaintext: inout [UInt8]) throws -> ValueClass {
    isLastOutdated = false
    switch try container.open(stored) {
    case .refused(let found):
      return found
    case .opened(let bytes):
      if coding.isNull(bytes) { return .sealedNull }
      // Authentic, but not of the type that the policy declares, so we cannot say what it stands for.
      guard let value = coding.decode(bytes) else { return .foreign }
      let isMisspelled = coding.needsOwnSpelling && value.bytes.elementsEqual(bytes) && coding.encode(value) != bytes
      isLastOutdated = (isMisspelled || container.isLastOutdated) && canSeal(value)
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

  /// Whether a value that the application has sealed opens, and what it says against these settings.
  package func judge(_ stored: Value) throws -> (opens: Bool, objection: FormatObjection?) {
    guard case .opened(let bytes) = try container.open(stored) else {
      return (false, try container.objection(to: stored, holding: nil))
    }
    let mismatch = FormatObjection(
      predicate: "holds values that the application has sealed as another type",
      remedy: "give the field the `type` that its model declares")
    return (true, try container.objection(to: stored, holding: bytes) ?? (coding.decode(bytes) == nil ? mismatch : nil))
  }

  private func append(_ plaintext: [UInt8], to stored: inout [UInt8]) throws -> ValueType {
    let value = try container.seal(plaintext)
    stored += value.bytes
    return value.type
  }
}
