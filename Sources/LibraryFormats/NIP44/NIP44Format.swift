import FieldCrypto
import Primitives

/// Version 2 of Nostr's NIP-44.
package struct NIP44Format: FormatDescriptor {
  package let name = "nip44"
  package let options = [
    FormatOption(
      name: "peer", values: .text(expectation: "a public key in 64 hex digits") { NIP44Format.bytes(ofKey: $0) != nil },
      fallback: .none, reach: .container, isInherited: true)
  ]
  package let isSelfEvident = true

  package init() {}

  package func resembles(_ stored: Value) -> Bool { NIP44Container.payload(in: stored) != nil }

  package func key(for settings: LibrarySettings) -> LibraryKey? {
    let peer = settings[option: "peer"]
    let expectation = "a secp256k1 key in 64 hex digits" + (peer == nil ? "" : ", and `peer` a point on that curve")
    return LibraryKey("\(name) \(peer ?? "")", from: ["NOSTR_SECRET_KEY"], expecting: expectation) { secrets in
      guard var secret = Self.bytes(ofKey: secrets[0]) else { return nil }
      defer { secret.wipe() }
      return try? Self.conversationKey(of: secret, with: peer.flatMap(Self.bytes))
    }
  }

  package func coding(for settings: LibrarySettings, form: ColumnForm) -> any PlaintextCoding {
    VerbatimCoding(form: form, isTextOnly: true, lengths: NIP44Container.lengths)
  }

  package func container(for settings: LibrarySettings, at place: ContainerPlace) throws -> any Container {
    NIP44Container(conversationKey: place.key)
  }

  private static func bytes(ofKey text: String) -> [UInt8]? {
    Hex.decode(ArraySlice(text.utf8.trimmingASCIIWhiteSpace)).flatMap { $0.count == 32 ? $0 : nil }
  }

  /// A public key is the x of a point whose y is even. With no peer, the key's owner writes to themselves.
  private static func conversationKey(of secret: [UInt8], with peer: [UInt8]?) throws -> EncryptionKey {
    let curve: [UInt8] = [0x06, 0x05, 0x2B, 0x81, 0x04, 0x00, 0x0A]
    let algorithm: [UInt8] = [0x30, 0x10, 0x06, 0x07, 0x2A, 0x86, 0x48, 0xCE, 0x3D, 0x02, 0x01] + curve
    var encoded: [UInt8] = [0x30, 0x2E, 0x02, 0x01, 0x01, 0x04, 0x20] + secret
    encoded += [0xA0, 0x07] + curve
    defer { encoded.wipe() }
    let pair = try KeyPair(privateKey: encoded)
    let publicKey = try peer.map { [0x30, 0x36] + algorithm + [0x03, 0x22, 0x00, 0x02] + $0 } ?? pair.publicKey()
    var shared = try EncryptionKey { try pair.agree(with: publicKey, into: $0) }.withBytes(Array.init)
    defer { shared.wipe() }
    var key = try Array("nip44-v2".utf8).withUnsafeBytes { try HMAC.code(of: shared[...], key: $0) }
    defer { key.wipe() }
    return try EncryptionKey { $0.copyBytes(from: key) }
  }
}
