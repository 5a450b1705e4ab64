import Primitives

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// The members of any JSON object, read as an envelope's. It never fails on a member, so that a broken envelope still
/// tells whose it is.
struct EnvelopeMembers: Decodable {
  private enum Name: String, CodingKey {
    case v, alg, kid, iv, ct, tag, aad, t
  }

  private(set) var label = Envelope.Label.absent
  /// Whether `v`, `alg`, `iv`, `ct` and `tag` are all there, whatever they hold.
  private(set) var isComplete = false
  private(set) var type: EnvelopeType? = EnvelopeType(.text)
  private(set) var isPadded = false
  /// The nonce, ciphertext, tag and associated data, if this is a well-formed envelope of our version and algorithm.
  private(set) var content: (bytes: [UInt8], aadCount: Int)?

  /// Nil if `text` is not JSON. JSON that is not an object has no members.
  init?(parsing text: UnsafeRawBufferPointer) {
    guard let members = try? JSONDecoder().decode(Self.self, from: Data(text)) else { return nil }
    self = members
  }

  init(from decoder: any Decoder) throws {
    let object: KeyedDecodingContainer<Name>
    do { object = try decoder.container(keyedBy: Name.self) } catch DecodingError.typeMismatch { return }

    func has(_ name: Name) -> Bool { (try? object.decodeNil(forKey: name)) == false }
    func string(_ name: Name) -> String? { try? object.decode(String.self, forKey: name) }
    func bytes(_ name: Name) -> [UInt8]? { string(name).flatMap { Base64URL.decode(Array($0.utf8)) } }

    isComplete = [.v, .alg, .iv, .ct, .tag].allSatisfy(object.contains)
    if has(.kid) { label = string(.kid).flatMap(KeyID.init(hex:)).map(Envelope.Label.key) ?? .unreadable }
    if has(.t) { type = string(.t).flatMap { EnvelopeType(name: $0.utf8) } }
    isPadded = string(.alg) == EnvelopeFormat.paddedMarker
    guard isComplete, (try? object.decode(Int.self, forKey: .v)) == 1,
      isPadded || string(.alg) == EnvelopeFormat.marker,
      let nonce = bytes(.iv), nonce.count == AESGCM.nonceSize,
      let tag = bytes(.tag), tag.count == AESGCM.tagSize,
      let ciphertext = bytes(.ct), let aad = has(.aad) ? bytes(.aad) : []
    else { return }
    content = (nonce + ciphertext + tag + aad, aad.count)
  }
}
