/// What a stored value turned out to be. Every decision about a value starts from this, never from a version column.
package enum ValueClass: Equatable, Sendable {
  /// None of the cases below.
  case plaintext
  /// Authentic and bound to the place where it was found. It carries the type of its plaintext.
  case sealed(ValueType)
  /// Authentic, and what a library seals in place of NULL.
  case sealedNull
  /// Authentic, but bound to another column or row.
  case misplaced(ValueType)
  /// Labelled with one of our keys and failing, or cut off.
  case damaged
  /// Well formed, under a key that we do not hold.
  case foreign
  /// Under a key that was ours, or is an owner's, and is not at hand.
  case unavailable(KeyAbsence)
  /// A document in which some of the chosen values are sealed and the others plaintext. It opens as `sealed` does.
  case partlySealed(ValueType)
  /// A document that has sealed values beside damaged or foreign ones. It opens as far as it can.
  case partlyReadable(ValueType, isDamaged: Bool)
  /// A document that has plaintext values beside some whose key is not at hand.
  case partlyUnavailable(KeyAbsence)
  /// A document that has none of the chosen values.
  case nothingToSeal
  /// Not a document that the format can read.
  case malformed
}

/// How one field's values are stored. An instance reuses its cipher and buffers, so it serves one thread.
package protocol ValueFormat: AnyObject {
  /// Classifies `stored`. If the class carries a type, the plaintext is appended to `plaintext`; else nothing is.
  func open(_ stored: Value, in row: RowContext, into plaintext: inout [UInt8]) throws -> ValueClass

  /// False for a value that would not come back exactly.
  func canSeal(_ plaintext: Value) -> Bool

  /// Appends the stored form of `plaintext` to `stored`, and returns the type to store it as.
  func seal(_ plaintext: Value, in row: RowContext, into stored: inout [UInt8]) throws -> ValueType

  /// Appends `stored` with whatever in it is authentic under another of our keys sealed again under the current one,
  /// and returns the type to store it as. Nil if there is nothing of the kind. A misplaced value stays misplaced.
  func reseal(_ stored: Value, in row: RowContext, into resealed: inout [UInt8]) throws -> ValueType?

  /// Whether the last value that opened is not as the field's settings would write it now.
  var isLastOutdated: Bool { get }

  /// Whether something in `stored` is sealed with less padding than the field asks for.
  func lacksPadding(_ stored: Value) -> Bool

  /// As `reseal`, for whatever lacks padding.
  func pad(_ stored: Value, in row: RowContext, into padded: inout [UInt8]) throws -> ValueType?
}

extension ValueFormat {
  package func canSeal(_ plaintext: Value) -> Bool { true }

  package var isLastOutdated: Bool { false }

  package func lacksPadding(_ stored: Value) -> Bool { false }

  package func pad(_ stored: Value, in row: RowContext, into padded: inout [UInt8]) throws -> ValueType? { nil }
}
