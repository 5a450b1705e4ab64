import Primitives

/// An envelope's member `sp`: how its string was written in the document, where that was not the canonical way.
/// Readers need only the string, but a rollback owes the bytes.
final class SpellingMember {
  private static let name = Array("sp".utf8)
  private static let label = Array("migrator spelling\0".utf8)

  private let keys: EnvelopeKeys
  private let reader = EnvelopeReader()

  private let padding: Padding?

  init(keyring: any Keyring, padding: Padding?) {
    self.padding = padding
    keys = EnvelopeKeys(keyring: keyring)
  }

  /// Adds the member to an envelope that has just been written.
  func add(_ spelling: ArraySlice<UInt8>, to envelope: inout [UInt8], in row: RowContext) throws {
    guard let (cipher, aad) = try binding(to: envelope[...], in: row) else { throw CryptoError.missingKey(.values) }
    var nonce: [UInt8] = []
    try nonce.append(count: AESGCM.nonceSize) { try RandomBytes.fill($0) }
    // JSON may end in white space, so a spelling is padded with that.
    let spaces = padding.map { $0.paddedCount(of: spelling.count - 1) - spelling.count } ?? 0
    let padded = spelling + repeatElement(UInt8(ascii: " "), count: spaces)
    let member = Base64URL.encode(nonce + (try cipher.aes.seal(padded, nonce: nonce, aad: aad)))
    envelope.insert(
      contentsOf: Array(EnvelopeLayout.beforeSpelling.bytes) + member,
      at: envelope.count - EnvelopeLayout.end.utf8CodeUnitCount)
  }

  /// Nil unless `envelope` carries an authentic spelling of `string`.
  func spelling(of string: [UInt8], from envelope: ArraySlice<UInt8>, in row: RowContext) throws -> [UInt8]? {
    try spelling(from: envelope, in: row).flatMap { JSONDocument($0[...])?.string(at: 0) == string[...] ? $0 : nil }
  }

  func spelling(from envelope: ArraySlice<UInt8>, in row: RowContext) throws -> [UInt8]? {
    guard let object = JSONDocument(envelope),
      let member = object.members(of: 0, named: Self.name).first.flatMap(object.string),
      let bytes = Base64URL.decode(Array(member)), bytes.count > AESGCM.nonceSize,
      let (cipher, aad) = try binding(to: envelope, in: row)
    else { return nil }
    let padded = try cipher.aes.open(bytes[AESGCM.nonceSize...], nonce: Array(bytes[..<AESGCM.nonceSize]), aad: aad)
    return padded.map { Array($0.trimmingASCIIWhiteSpace) }
  }

  /// The envelope's tag ties the spelling to that one envelope, and through it to the field, the path and the row.
  private func binding(to envelope: ArraySlice<UInt8>, in row: RowContext) throws -> (EnvelopeCipher, aad: [UInt8])? {
    guard case .envelope(let envelope) = reader.read(Value(.text, envelope)) else { return nil }
    let aad = Self.label + envelope.sealed.suffix(AESGCM.tagSize)
    if case .key(let id) = envelope.label, let cipher = try keys.cipher(id, owner: row.owner) { return (cipher, aad) }
    return try keys.currentCipher(owner: row.owner).map { ($0, aad) }
  }
}
