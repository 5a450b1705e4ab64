/// Tells whether a value that names no key opens under one of some keys, wherever it belongs. It serves one thread.
package final class KeyTrial {
  private let envelopes: EnvelopeFormat
  private let ciphers: [AESGCM]

  /// Nil if there are no keys.
  package init?(of keys: [EncryptionKey]) throws {
    guard let first = keys.first else { return nil }
    envelopes = try EnvelopeFormat(
      context: nil, bindsRow: false, keyring: KeySet(current: first, earlier: Array(keys.dropFirst())))
    ciphers = try keys.map(AESGCM.init)
  }

  package func opens(_ value: Value) throws -> Bool {
    if value.type == .blob, try ciphers.contains(where: { try $0.openCombined(value.bytes) != nil }) { return true }
    return try opensEnvelope(value.bytes)
  }

  /// One that is the whole text, or an object or a string at any depth of a JSON document.
  private func opensEnvelope(_ text: ArraySlice<UInt8>) throws -> Bool {
    guard EnvelopeTraces.hasMembers(text), let document = JSONDocument(text) else { return false }
    return try document.nodes.indices.contains { node in
      if let string = document.string(at: node) { return try opensEnvelope(string) }
      guard document.nodes[node].kind == .object else { return false }
      var plaintext: [UInt8] = []
      switch try envelopes.open(Value(.text, document.text(of: node)), in: RowContext(), into: &plaintext) {
      case .sealed, .misplaced: return true
      default: return false
      }
    }
  }
}
