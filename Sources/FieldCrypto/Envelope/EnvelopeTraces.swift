/// Finds what is left of an envelope wherever it lies in a value: among other text, escaped in a JSON string, cut, or
/// in capitals.
package enum EnvelopeTraces {
  /// Room for a colon, white space, and quotes that were escaped twice.
  private static let longestGap = 16

  /// The id after each `kid` member's name.
  package static func keyIDs(in bytes: ArraySlice<UInt8>) -> [KeyID] { bytes.withUnsafeBytes(keyIDs) }

  /// Whether the members of an envelope are there, with or without a `kid`.
  package static func hasMembers(_ bytes: ArraySlice<UInt8>) -> Bool { bytes.withUnsafeBytes(hasMembers) }

  /// The context that a whole envelope says it is bound to. Only opening it proves that.
  package static func context(of value: Value) -> String? {
    let reader = EnvelopeReader()
    defer { withExtendedLifetime(reader) {} }
    guard case .envelope(let envelope) = reader.read(value), let end = envelope.aad.firstIndex(of: 0) else {
      return nil
    }
    return String(decoding: envelope.aad[..<end], as: UTF8.self)
  }

  static func keyIDs(in text: UnsafeRawBufferPointer) -> [KeyID] {
    var ids: [KeyID] = []
    forEachMember(named: "kid", in: text) { value in
      var cursor = TextCursor(text, from: value)
      if let id = cursor.takeKeyID() { ids.append(id) }
    }
    return ids
  }

  static func hasMembers(_ text: UnsafeRawBufferPointer) -> Bool {
    var hasAlgorithm = false
    forEachMember(named: "alg", in: text) { value in
      var cursor = TextCursor(text, from: value)
      if cursor.skip(EnvelopeLayout.algorithm) { hasAlgorithm = true }
    }
    guard hasAlgorithm else { return false }
    var hasCiphertext = false
    forEachMember(named: "ct", in: text) { _ in hasCiphertext = true }
    return hasCiphertext
  }

  /// Gives `body` the offset of each such member's value, inside its quotes. Text with no quote costs one `memchr`.
  private static func forEachMember(named name: StaticString, in text: UnsafeRawBufferPointer, _ body: (Int) -> Void) {
    var cursor = TextCursor(text)
    while cursor.skip(past: "\"") {
      let start = text.count - cursor.rest.count
      let end = start + name.utf8CodeUnitCount
      guard end <= text.count, text[start..<end].elementsEqual(name.bytes, by: { $0 | 0x20 == $1 }) else { continue }
      let gap = text[end...].prefix(longestGap).prefix { #"\":"#.utf8.contains($0) || $0.isASCIIWhiteSpace }
      if gap.contains(UInt8(ascii: ":")) { body(gap.endIndex) }
    }
  }
}
