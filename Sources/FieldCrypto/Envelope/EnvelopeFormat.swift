/// The default format: a JSON object that any AES-GCM library can open. `docs/formats.md` is its specification.
package final class EnvelopeFormat: ValueFormat {
  /// The value of `alg`.
  package static let marker = "AES-GCM-256"
  package static let paddedMarker = marker + "-PAD"
  /// How every envelope that we write begins.
  package static let prefix = #"{"v":1,"alg":"#

  private let binding: EnvelopeBinding
  private let keys: EnvelopeKeys
  private let reader = EnvelopeReader()
  private let writer: EnvelopeWriter
  private let padding: Padding?

  /// With no `context`, values are bound to nothing and have no `aad`. A value inside a document has a `path`.
  /// It opens padded values and others alike, whatever its own `padding`.
  package init(
    context: String?, path: String? = nil, bindsRow: Bool, padding: Padding? = nil, keyring: any Keyring,
    nonces: NonceDraw = .singly
  ) throws {
    guard context != nil || !bindsRow else { throw CryptoError.rowBindingWithoutContext }
    binding = EnvelopeBinding(context: context, path: path, bindsRow: bindsRow)
    keys = EnvelopeKeys(keyring: keyring)
    writer = EnvelopeWriter(nonces: nonces)
    self.padding = padding
  }

  /// The size in bytes of an envelope around an empty text.
  package static func overhead(context: String?, isPadded: Bool = false) -> Int {
    let binding = EnvelopeBinding(context: context, bindsRow: false)
    let trailer = binding.aadAndTrailer(for: EnvelopeType(.text, isPadded: isPadded), in: RowContext()).trailer
    return EnvelopeLayout.sizeThroughTag(isPadded: isPadded) + trailer.count
  }

  package func seal(_ plaintext: Value, in row: RowContext, into stored: inout [UInt8]) throws -> ValueType {
    guard let cipher = try keys.currentCipher(owner: row.owner) else { throw CryptoError.missingKey(.values) }
    let type = EnvelopeType(plaintext.type, isPadded: padding != nil)
    let (aad, trailer) = binding.aadAndTrailer(for: type, in: row)
    let bytes = padding?.added(to: plaintext.bytes) ?? plaintext.bytes
    try writer.append(bytes, isPadded: type.isPadded, under: cipher, aad: aad, trailer: trailer, to: &stored)
    return .text
  }

  package func open(_ stored: Value, in row: RowContext, into plaintext: inout [UInt8]) throws -> ValueClass {
    // A reading points into the reader's memory.
    defer { withExtendedLifetime(self) {} }
    func isOurs(_ id: KeyID) throws -> Bool { try keys.cipher(id, owner: row.owner) != nil }

    switch reader.read(stored) {
    case .envelope(let envelope): return try open(envelope, in: row, into: &plaintext)
    case .unusable(let id): return try id.map(isOurs) == true ? .damaged : .foreign
    case .broken: return .damaged
    case .labelled(let ids): return try ids.contains(where: isOurs) ? .damaged : .plaintext
    // A log of other fields' values is a value like any other. A document around this field's own is not.
    case .nesting(let ids):
      return try binding.isNamed(in: stored.bytes) && ids.contains(where: isOurs) ? .damaged : .plaintext
    case .plaintext: return .plaintext
    }
  }

  package func reseal(_ stored: Value, in row: RowContext, into resealed: inout [UInt8]) throws -> ValueType? {
    defer { withExtendedLifetime(self) {} }
    // Nearly every value names the key that has just sealed or opened one of its owner's, and need not be parsed again.
    if let id = EnvelopeLayout.keyID(atStartOf: stored.bytes), try keys.isCurrent(id, owner: row.owner) { return nil }
    guard case .envelope(let envelope) = reader.read(stored), let type = envelope.provenType,
      let plaintext = try content(of: envelope, in: row, underCurrentKeyToo: false)
    else { return nil }
    try append(plaintext[...], as: type, aad: Array(envelope.aad), in: row, to: &resealed)
    return stored.type == .blob ? .blob : .text
  }

  package func lacksPadding(_ stored: Value) -> Bool {
    defer { withExtendedLifetime(self) {} }
    guard let padding, case .envelope(let envelope) = reader.read(stored) else { return false }
    return envelope.lacks(padding)
  }

  package func pad(_ stored: Value, in row: RowContext, into padded: inout [UInt8]) throws -> ValueType? {
    defer { withExtendedLifetime(self) {} }
    guard let padding, case .envelope(let envelope) = reader.read(stored), envelope.lacks(padding),
      let type = envelope.provenType, let aad = EnvelopeBinding.padded(Array(envelope.aad), type: type.value),
      var plaintext = try content(of: envelope, in: row, underCurrentKeyToo: true),
      !type.isPadded || Padding.remove(from: &plaintext, after: 0)
    else { return nil }
    try append(
      padding.added(to: plaintext[...]), as: EnvelopeType(type.value, isPadded: true), aad: aad, in: row, to: &padded)
    return stored.type == .blob ? .blob : .text
  }

  /// The bytes inside, padding and all, if one of our keys opens them and there is a key to seal them under again.
  private func content(of envelope: Envelope, in row: RowContext, underCurrentKeyToo: Bool) throws -> [UInt8]? {
    let named = try namedCipher(of: envelope, in: row)
    var plaintext: [UInt8] = []
    for cipher in try named.map({ [$0] }) ?? keys.candidates(owner: row.owner) {
      guard let current = try keys.currentCipher(owner: row.owner), underCurrentKeyToo || cipher.keyID != current.keyID
      else { continue }
      if try cipher.aes.open(envelope.sealed, nonce: envelope.nonce, aad: envelope.aad, into: &plaintext) {
        return plaintext
      }
    }
    return nil
  }

  private func append(
    _ content: ArraySlice<UInt8>, as type: EnvelopeType, aad: [UInt8], in row: RowContext, to stored: inout [UInt8]
  ) throws {
    guard let cipher = try keys.currentCipher(owner: row.owner) else { throw CryptoError.missingKey(.values) }
    var trailer: [UInt8] = []
    EnvelopeLayout.appendTrailer(aad: aad, type: type, to: &trailer)
    try writer.append(content, isPadded: type.isPadded, under: cipher, aad: aad, trailer: trailer, to: &stored)
  }

  private func namedCipher(of envelope: Envelope, in row: RowContext) throws -> EnvelopeCipher? {
    if case .key(let id) = envelope.label { try keys.cipher(id, owner: row.owner) } else { nil }
  }

  private func open(_ envelope: Envelope, in row: RowContext, into plaintext: inout [UInt8]) throws -> ValueClass {
    if let cipher = try namedCipher(of: envelope, in: row) {
      return try authenticate(envelope, under: cipher, in: row, into: &plaintext) ?? .damaged
    }
    for cipher in try keys.candidates(owner: row.owner) {
      guard let found = try authenticate(envelope, under: cipher, in: row, into: &plaintext) else { continue }
      if case .absent = envelope.label { return found }
      // The tag does not cover `kid`. A value whose label alone is wrong is a fault, but must stay recoverable.
      if case .sealed(let type) = found { return .misplaced(type) }
      return found
    }
    var unused: [UInt8] = []
    if case .absent = envelope.label,
      try keys.retiredCiphers().contains(where: { try authenticate(envelope, under: $0, in: row, into: &unused) != nil }
      )
    {
      return .unavailable(.retired)
    }
    return try keys.absence(of: envelope.label, owner: row.owner).map(ValueClass.unavailable) ?? .foreign
  }

  /// A field that is bound to nothing has no opinion on associated data of the application's own making.
  private func takesApplicationsOwn(_ envelope: Envelope) -> Bool {
    guard case .absent = envelope.label else { return false }
    return binding.isUnbound && EnvelopeBinding.type(in: envelope.aad) == nil && envelope.type == envelope.provenType
  }

  /// Nil, with nothing appended, if the envelope does not open under `cipher`.
  private func authenticate(
    _ envelope: Envelope, under cipher: EnvelopeCipher, in row: RowContext, into plaintext: inout [UInt8]
  ) throws -> ValueClass? {
    let found: ValueClass
    if let type = envelope.type, type.isPadded == envelope.isPadded,
      binding.aad(for: type, in: row).withUnsafeBytes(envelope.aad.hasSameBytes)
    {
      found = .sealed(type.value)
    } else if let type = envelope.provenType {
      found = takesApplicationsOwn(envelope) ? .sealed(type.value) : .misplaced(type.value)
    } else {
      return nil
    }
    let start = plaintext.count
    guard try cipher.aes.open(envelope.sealed, nonce: envelope.nonce, aad: envelope.aad, into: &plaintext),
      !envelope.isPadded || Padding.remove(from: &plaintext, after: start)
    else { return nil }
    return found
  }
}
