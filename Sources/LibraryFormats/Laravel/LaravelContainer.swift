import FieldCrypto
import Primitives

/// Base64 of `{"iv":…,"value":…,"mac":…,"tag":…}`. With CBC, `mac` is of the texts of the first two; GCM fills `tag` instead.
final class LaravelContainer: Container {
  struct Payload: Decodable {
    var iv: String
    var value: String
    var mac: String
    var tag: String?

    init?(_ stored: ArraySlice<UInt8>) {
      guard stored.starts(with: LaravelFormat.start.utf8), let json = Base64.bytes(of: stored),
        let payload = try? JSONDecoder().decode(Payload.self, from: Data(json))
      else { return nil }
      self = payload
    }
  }

  private let key: EncryptionKey
  private let hmac: HMAC
  private let gcm: AESGCM?

  init(key: EncryptionKey, isGCM: Bool) throws {
    self.key = key
    hmac = try HMAC(key: key)
    gcm = isGCM ? try AESGCM(key: key) : nil
  }

  func seal(_ plaintext: [UInt8]) throws -> Value {
    let iv = try RandomBytes.draw(gcm == nil ? PlainCipher.ivSize : AESGCM.nonceSize)
    let sealed =
      try gcm?.seal(plaintext[...], nonce: iv)
      ?? key.withBytes { try PlainCipher.aes256CBC.encrypt(plaintext[...], key: $0, iv: iv) }
    let tagSize = gcm == nil ? 0 : AESGCM.tagSize
    let (ivText, value) = (Base64.text(of: iv), Base64.text(of: sealed.dropLast(tagSize)))
    let mac = gcm == nil ? try code(of: ivText + value) : ""
    let json =
      #"{"iv":"\#(ivText)","value":"\#(value)","mac":"\#(mac)","tag":"\#(Base64.text(of: sealed.suffix(tagSize)))"}"#
    return Value(text: Base64.text(of: json.utf8))
  }

  /// A payload names no key, so one that is whole and fails is taken to be under another.
  func open(_ stored: Value) throws -> Opening {
    guard let payload = Payload(stored.bytes) else {
      return .refused(stored.bytes.starts(with: LaravelFormat.start.utf8) ? .damaged : .plaintext)
    }
    let parts = [payload.iv, payload.value, payload.tag ?? ""].compactMap { Base64.bytes(of: ArraySlice($0.utf8)) }
    guard parts.count == 3 else { return .refused(.damaged) }
    let (iv, value, tag) = (parts[0], parts[1], parts[2])
    if let gcm {
      guard iv.count == AESGCM.nonceSize, tag.count == AESGCM.tagSize else { return .refused(.foreign) }
      return try gcm.open((value + tag)[...], nonce: iv).map(Opening.opened) ?? .refused(.foreign)
    }
    guard iv.count == PlainCipher.ivSize,
      HMAC.areEqual(Array(try code(of: payload.iv + payload.value).utf8), Array(payload.mac.utf8))
    else { return .refused(.foreign) }
    return try key.withBytes { try PlainCipher.aes256CBC.decrypt(value[...], key: $0, iv: iv) }.map(Opening.opened)
      ?? .refused(.damaged)
  }

  func objection(to stored: Value, holding plaintext: [UInt8]?) -> FormatObjection? {
    guard let plaintext,
      String(decoding: plaintext.prefix(24), as: UTF8.self).prefixMatch(of: /s:\d+:"|[aO]:\d+:[{"]|[ibd]:[-\d.]+;/)
        != nil
    else { return nil }
    return FormatObjection(
      predicate: "holds values from `Crypt::encrypt`, which serializes them, and would not read ours",
      remedy: "have the application store them with the `encrypted` cast or `encryptString`")
  }

  private func code(of text: String) throws -> String { Hex.string(try hmac.code(of: ArraySlice(text.utf8))) }
}
