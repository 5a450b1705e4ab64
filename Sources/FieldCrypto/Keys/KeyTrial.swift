/// Tells whether an envelope opens under one of some keys, wherever it belongs. It serves one thread.
package final class KeyTrial {
  private let envelopes: EnvelopeFormat

  /// Nil if there are no keys.
  package init?(of keys: [EncryptionKey]) throws {
    guard let first = keys.first else { return nil }
    envelopes = try EnvelopeFormat(
      context: nil, bindsRow: false, keyring: KeySet(current: first, earlier: Array(keys.dropFirst())))

  }

  package func opens(_ value: Value) throws -> Bool {
    try opensEnvelope(value.bytes)
  }

  /// One that is the whole text, lies among other text, or is an object or a string at any depth of a JSON document.
  private func opensEnvelope(_ text: ArraySlice<UInt8>) throws -> Bool {
    guard EnvelopeTraces.hasMembers(text) else { return false }
    guard let document = JSONDocument(text) else { return try Self.objects(among: text).contains(where: opensWhole) }
    return try document.nodes.indices.contains { node in
      if let string = document.string(at: node) { return try opensEnvelope(string) }
      return try document.nodes[node].kind == .object && opensWhole(document.text(of: node))
    }
  }

  private func opensWhole(_ text: ArraySlice<UInt8>) throws -> Bool {
    var plaintext: [UInt8] = []
    switch try envelopes.open(Value(.text, text), in: RowContext(), into: &plaintext) {
    case .sealed, .misplaced: return true
    default: return false
    }
  }

  /// An envelope has no braces inside it.
  private static func objects(among text: ArraySlice<UInt8>) -> [ArraySlice<UInt8>] {
    text.split(separator: UInt8(ascii: "{")).compactMap { piece in
      guard piece.startIndex > text.startIndex, let end = piece.firstIndex(of: UInt8(ascii: "}")) else { return nil }
      return text[(piece.startIndex - 1)...end]
    }
  }
}
