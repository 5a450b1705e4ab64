import FieldCrypto

/// Classifies the input as a stored value under each binding, and also seals it and opens it again.
struct EnvelopeTarget: FuzzTarget {
  private static let secret = Array("ada@example.com".utf8)

  /// Kept from input to input, as in a run, so that what one value leaves in a reused buffer meets the next.
  private let formats: [EnvelopeFormat]
  private let row = RowContext(key: Array("7".utf8))

  init(key: EncryptionKey) throws {
    formats = try [(nil, false), ("customers.email", false), ("customers.email", true)].map { context, bindsRow in
      try EnvelopeFormat(context: context, bindsRow: bindsRow, keyring: KeySet(current: key))
    }
  }

  func seeds() throws -> [[UInt8]] {
    try formats.flatMap { format in
      try ValueType.allCases.map { type in
        var stored: [UInt8] = []
        _ = try format.seal(Value(type, Self.secret[...]), in: row, into: &stored)
        return stored
      }
    } + [Array(#" {"x": [1.5e3, {"y": null}, true], "\u0076": 1, "alg": "AES-GCM-256", "iv": "AA==", "ct": ""}"#.utf8)]
  }

  func test(_ input: [UInt8]) throws {
    for format in formats {
      try classify(Value(.text, input[...]), with: format)
      try roundTrip(Value(ValueType.allCases[input.count % ValueType.allCases.count], input[...]), through: format)
    }
  }

  private func classify(_ stored: Value, with format: EnvelopeFormat) throws {
    var plaintext: [UInt8] = []
    switch try format.open(stored, in: row, into: &plaintext) {
    case .sealed, .misplaced:
      precondition(plaintext == Self.secret, "a value opened to something that was never sealed")
    case .plaintext, .damaged, .foreign, .unavailable:
      precondition(plaintext.isEmpty, "unauthenticated bytes were given out")
    case .partlySealed, .partlyReadable, .partlyUnavailable, .nothingToSeal, .malformed, .sealedNull:
      preconditionFailure("a single value was taken for a document")
    }
  }

  private func roundTrip(_ value: Value, through format: EnvelopeFormat) throws {
    var stored: [UInt8] = []
    var plaintext: [UInt8] = []
    let storedType = try format.seal(value, in: row, into: &stored)
    let found = try format.open(Value(storedType, stored[...]), in: row, into: &plaintext)
    precondition(found == .sealed(value.type) && plaintext[...] == value.bytes, "a value did not come back")
  }
}
