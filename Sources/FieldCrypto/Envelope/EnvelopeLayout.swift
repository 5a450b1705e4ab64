import Primitives

/// The fixed text of an envelope in canonical order, which the writer emits and the fast reader expects.
enum EnvelopeLayout {
  static var header: StaticString { #"{"v":1,"alg":"AES-GCM-256""# }
  static var paddedHeader: StaticString { #"{"v":1,"alg":"AES-GCM-256-PAD""# }
  static var algorithm: StaticString { "AES-GCM-256" }
  static var beforeKeyID: StaticString { #","kid":""# }
  static var beforeNonce: StaticString { #"","iv":""# }
  static var beforeCiphertext: StaticString { #"","ct":""# }
  static var beforeTag: StaticString { #"","tag":""# }
  static var beforeAAD: StaticString { #"","aad":""# }
  static var beforeType: StaticString { #"","t":""# }
  static var beforeSpelling: StaticString { #"","sp":""# }
  static var end: StaticString { #""}"# }

  static var keyIDOffset: Int { header.utf8CodeUnitCount + beforeKeyID.utf8CodeUnitCount }

  /// Nil unless the text starts as an envelope in canonical order does, with no padding.
  static func keyID(atStartOf text: ArraySlice<UInt8>) -> KeyID? {
    text.withUnsafeBytes { text in
      guard text.starts(with: header.bytes), text.dropFirst(header.utf8CodeUnitCount).starts(with: beforeKeyID.bytes)
      else { return nil }
      return KeyID(digits: text.dropFirst(keyIDOffset).prefix(KeyID.digitCount))
    }
  }

  /// The size of an envelope with an empty `ct`, up to the last character of its tag.
  static func sizeThroughTag(isPadded: Bool) -> Int {
    (isPadded ? paddedHeader : header).utf8CodeUnitCount + beforeKeyID.utf8CodeUnitCount + KeyID.digitCount
      + beforeNonce.utf8CodeUnitCount + Base64URL.encodedCount(AESGCM.nonceSize)
      + beforeCiphertext.utf8CodeUnitCount
      + beforeTag.utf8CodeUnitCount + Base64URL.encodedCount(AESGCM.tagSize)
  }

  /// All that follows the tag's last character. An empty `aad` is left out.
  static func appendTrailer(aad: [UInt8], type: EnvelopeType, to text: inout [UInt8]) {
    if !aad.isEmpty {
      text.append(contentsOf: beforeAAD.bytes)
      text.append(count: Base64URL.encodedCount(aad.count)) { text in
        aad.withUnsafeBytes { Base64URL.encode($0, into: text) }
      }
    }
    if type != EnvelopeType(.text) {
      text.append(contentsOf: beforeType.bytes)
      text.append(contentsOf: type.name.utf8)
    }
    text.append(contentsOf: end.bytes)
  }
}

extension StaticString {
  var bytes: UnsafeRawBufferPointer { UnsafeRawBufferPointer(start: utf8Start, count: utf8CodeUnitCount) }
}
