import Primitives

/// A well-formed envelope, decoded but not yet authenticated. It points into its reader's scratch buffer.
struct Envelope {
  enum Label {
    case absent
    case key(KeyID)
    /// A `kid` that is not 16 hex digits.
    case unreadable
  }

  var label: Label
  var nonce: UnsafeRawBufferPointer
  /// The ciphertext, then the tag.
  var sealed: UnsafeRawBufferPointer
  /// Empty if there is none.
  var aad: UnsafeRawBufferPointer
  /// What `t` says, which the tag does not cover; nil if it names no type.
  var type: EnvelopeType?
  /// What `alg` says, which the tag does not cover either.
  var isPadded: Bool

  /// `bytes` holds the nonce, the ciphertext and the tag, and then `aadCount` bytes of associated data.
  init(label: Label, bytes: UnsafeRawBufferPointer, aadCount: Int, type: EnvelopeType?, isPadded: Bool) {
    self.isPadded = isPadded
    self.label = label
    self.type = type
    nonce = UnsafeRawBufferPointer(rebasing: bytes[..<AESGCM.nonceSize])
    sealed = UnsafeRawBufferPointer(rebasing: bytes[AESGCM.nonceSize..<bytes.count - aadCount])
    aad = UnsafeRawBufferPointer(rebasing: bytes[(bytes.count - aadCount)...])
  }
}

extension Envelope {
  /// The type of its plaintext. The associated data decides, and `t` only where that names none. Nil if `alg` disagrees,
  /// so that no change of label can add padding to a value, or take a value's own bytes for padding.
  var provenType: EnvelopeType? {
    let proven = EnvelopeBinding.type(in: aad) ?? type.map { EnvelopeType($0.value) }
    return proven?.isPadded == isPadded ? proven : nil
  }

  func lacks(_ padding: Padding) -> Bool { !isPadded || !padding.fits(sealed.count - AESGCM.tagSize) }
}
