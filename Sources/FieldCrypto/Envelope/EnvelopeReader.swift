import Primitives

/// Tells what a stored value looks like, with no key. Canonical envelopes and ordinary plaintext are recognised
/// without allocating; only what is left goes to the JSON decoder.
struct EnvelopeReader {
  enum Reading {
    /// Valid until the reader is used again.
    case envelope(Envelope)
    /// It has an envelope's members, but another version or algorithm, or a member that does not decode.
    case unusable(KeyID?)
    /// It is not JSON, and begins as an envelope does, or has one's members among other text.
    case broken
    /// Plaintext, unless one of these ids, found where an envelope has its `kid`, is ours.
    case labelled([KeyID])
    /// A JSON document with envelopes under these keys somewhere inside.
    case nesting([KeyID])
    case plaintext
  }

  /// `{"v":1,"alg":"A`. Anything shorter could be the start of much else.
  private static let shortestCut = 15

  private let scratch = ScratchBuffer()

  func read(_ stored: Value) -> Reading {
    guard stored.type != .int, stored.type != .real else { return .plaintext }
    return stored.bytes.withUnsafeBytes { text in
      readCanonical(text).map(Reading.envelope) ?? readAnyOther(text)
    }
  }

  private func readCanonical(_ text: UnsafeRawBufferPointer) -> Envelope? {
    var cursor = TextCursor(text)
    let isPadded = !cursor.skip(EnvelopeLayout.header)
    guard !isPadded || cursor.skip(EnvelopeLayout.paddedHeader),
      cursor.skip(EnvelopeLayout.beforeKeyID), let id = cursor.takeKeyID(),
      cursor.skip(EnvelopeLayout.beforeNonce), let nonce = cursor.take(until: "\""),
      cursor.skip(EnvelopeLayout.beforeCiphertext), let ciphertext = cursor.take(until: "\""),
      cursor.skip(EnvelopeLayout.beforeTag), let tag = cursor.take(until: "\""),
      let aad = cursor.skip(EnvelopeLayout.beforeAAD) ? cursor.take(until: "\"") : .init(start: nil, count: 0),
      let type = cursor.skip(EnvelopeLayout.beforeType)
        ? cursor.take(until: "\"").flatMap(EnvelopeType.init(name:)) : EnvelopeType(.text),
      !cursor.skip(EnvelopeLayout.beforeSpelling) || cursor.take(until: "\"")?.allSatisfy(Base64URL.contains) == true,
      cursor.skip(EnvelopeLayout.end), cursor.rest.isEmpty,
      nonce.count == Base64URL.encodedCount(AESGCM.nonceSize), tag.count == Base64URL.encodedCount(AESGCM.tagSize)
    else { return nil }

    let bytes = scratch.take(text.count)
    var count = 0
    func decode(_ member: UnsafeRawBufferPointer) -> Bool {
      defer { count += Base64URL.decodedCount(member.count) }
      return Base64URL.decode(member, into: UnsafeMutableRawBufferPointer(rebasing: bytes[count...]))
    }
    guard decode(nonce), decode(ciphertext), decode(tag), decode(aad) else { return nil }
    return Envelope(
      label: .key(id), bytes: UnsafeRawBufferPointer(rebasing: bytes[..<count]),
      aadCount: Base64URL.decodedCount(aad.count), type: type, isPadded: isPadded)
  }

  private func readAnyOther(_ text: UnsafeRawBufferPointer) -> Reading {
    var label = TextCursor(text, from: EnvelopeLayout.keyIDOffset)
    let idInPlace = label.takeKeyID()
    let named = EnvelopeTraces.keyIDs(in: text)
    let ids = [idInPlace].compactMap(\.self) + named
    let hasMembers = EnvelopeTraces.hasMembers(text)
    var start = TextCursor(text)
    start.skipWhiteSpace()
    let isObject = start.skip("{")
    guard !ids.isEmpty || hasMembers || (isObject && Self.mayNameAMember(text)) else { return .plaintext }

    if isObject || start.skip("["), let members = EnvelopeMembers(parsing: text) {
      if let reading = reading(of: members) { return reading }
      // An envelope in capitals has no members that we know, and its id where it always is.
      if let idInPlace, named == [idInPlace] { return .labelled(named) }
      return hasMembers ? .nesting(named) : .plaintext
    }
    let header = EnvelopeLayout.header.bytes.dropLast()
    let isCut = text.count >= Self.shortestCut && header.starts(with: text.prefix(header.count))
    return isCut || hasMembers ? .broken : .labelled(ids)
  }

  /// Nil for JSON that is no envelope itself.
  private func reading(of members: EnvelopeMembers) -> Reading? {
    if let content = members.content {
      let bytes = scratch.take(content.bytes.count)
      bytes.copyBytes(from: content.bytes)
      return .envelope(
        Envelope(
          label: members.label, bytes: UnsafeRawBufferPointer(bytes), aadCount: content.aadCount, type: members.type,
          isPadded: members.isPadded))
    }
    guard case .key(let id) = members.label else { return members.isComplete ? .unusable(nil) : nil }
    return members.isComplete ? .unusable(id) : .labelled([id])
  }

  /// An object with neither `alg` nor `kid` is plaintext. JSON may also spell their letters as escapes.
  private static func mayNameAMember(_ text: UnsafeRawBufferPointer) -> Bool {
    func holds(_ literal: StaticString) -> Bool {
      var cursor = TextCursor(text)
      return cursor.skip(past: literal)
    }
    return holds(#"alg""#) || holds(#"kid""#) || holds(#"\u006"#)
  }

}
