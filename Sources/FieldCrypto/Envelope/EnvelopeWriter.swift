import Primitives

/// Seals values, and writes their envelopes in canonical order straight into the caller's buffer.
final class EnvelopeWriter {
  private let nonces: NonceSource
  private let scratch = ScratchBuffer()
  private var label: (id: KeyID, digits: [UInt8])?

  init(nonces draw: NonceDraw) {
    nonces = NonceSource(draw)
  }

  /// Appends nothing if it throws.
  func append(
    _ plaintext: ArraySlice<UInt8>, isPadded: Bool, under cipher: EnvelopeCipher, aad: [UInt8], trailer: [UInt8],
    to stored: inout [UInt8]
  ) throws {
    let count = plaintext.count
    let nonce = try nonces.next()
    let sealed = scratch.take(count + AESGCM.tagSize)
    try plaintext.withUnsafeBytes { plaintext in
      try aad.withUnsafeBytes { try cipher.aes.seal(plaintext, nonce: nonce, aad: $0, into: sealed) }
    }

    let keyID = digits(of: cipher.keyID)
    let size = EnvelopeLayout.sizeThroughTag(isPadded: isPadded) + Base64URL.encodedCount(count) + trailer.count
    stored.append(count: size) {
      var output = Output(rest: $0)
      output.copy((isPadded ? EnvelopeLayout.paddedHeader : EnvelopeLayout.header).bytes)
      output.copy(EnvelopeLayout.beforeKeyID.bytes)
      keyID.withUnsafeBytes { output.copy($0) }
      output.copy(EnvelopeLayout.beforeNonce.bytes)
      output.encode(nonce)
      output.copy(EnvelopeLayout.beforeCiphertext.bytes)
      output.encode(UnsafeRawBufferPointer(rebasing: sealed[..<count]))
      output.copy(EnvelopeLayout.beforeTag.bytes)
      output.encode(UnsafeRawBufferPointer(rebasing: sealed[count...]))
      trailer.withUnsafeBytes { output.copy($0) }
    }
  }

  private func digits(of id: KeyID) -> [UInt8] {
    if let label, label.id == id { return label.digits }
    let digits = Array(id.description.utf8)
    label = (id, digits)
    return digits
  }

  /// The part of an envelope that is still to be written.
  private struct Output {
    var rest: UnsafeMutableRawBufferPointer

    @inline(__always)
    mutating func copy(_ text: UnsafeRawBufferPointer) {
      take(text.count).copyMemory(from: text)
    }

    mutating func encode(_ bytes: UnsafeRawBufferPointer) {
      Base64URL.encode(bytes, into: take(Base64URL.encodedCount(bytes.count)))
    }

    @inline(__always)
    private mutating func take(_ count: Int) -> UnsafeMutableRawBufferPointer {
      precondition(count <= rest.count)
      defer { rest = UnsafeMutableRawBufferPointer(rebasing: rest[count...]) }
      return UnsafeMutableRawBufferPointer(rebasing: rest[..<count])
    }
  }
}
