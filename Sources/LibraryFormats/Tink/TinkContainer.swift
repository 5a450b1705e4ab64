import FieldCrypto
import Primitives

/// Base64 of a prefix, the nonce, the ciphertext and the tag, with the field's context as associated data.
final class TinkContainer: Container {
  private static let prefixSize = 5

  /// The first one seals.
  private let keys: [(tink: TinkKey, cipher: AESGCM)]
  private let retired: [TinkKey]
  private let context: [UInt8]

  init(at place: ContainerPlace) throws {
    keys = try ([place.key] + place.earlierKeys).map(TinkKey.init).map { ($0, try AESGCM(key: $0.key)) }
    retired = try place.retiredKeys.map(TinkKey.init)
    context = Array(place.context.utf8)
  }

  /// Nil unless it has a message's shape.
  static func message(in stored: Value) -> [UInt8]? {
    guard stored.bytes.first == UInt8(ascii: "A"), let message = Base64.bytes(of: stored.bytes) else { return nil }
    return message.first == 1 && message.count >= prefixSize + AESGCM.shortestCombined ? message : nil
  }

  func seal(_ plaintext: [UInt8]) throws -> Value {
    let nonce = try RandomBytes.draw(AESGCM.nonceSize)
    return Value(
      text: Base64.text(
        of: try keys[0].tink.prefix + nonce + keys[0].cipher.seal(plaintext[...], nonce: nonce, aad: context)))
  }

  func open(_ stored: Value) throws -> Opening {
    let message = Self.message(in: stored)
    if let plaintext = try open(message, under: keys[...]) { return .opened(plaintext) }
    if keys.contains(where: { stored.bytes.starts(with: $0.tink.start.utf8) }) { return .refused(.damaged) }
    if retired.contains(where: { $0.names(message) }) { return .refused(.unavailable(.retired)) }
    return .refused(message == nil ? .plaintext : .foreign)
  }

  func openUnderEarlierKey(_ stored: Value) throws -> [UInt8]? {
    keys.count > 1 ? try open(Self.message(in: stored), under: keys.dropFirst()) : nil
  }

  private func open(_ message: [UInt8]?, under keys: ArraySlice<(tink: TinkKey, cipher: AESGCM)>) throws -> [UInt8]? {
    guard let message, let cipher = keys.first(where: { $0.tink.names(message) })?.cipher else { return nil }
    let body = message.dropFirst(Self.prefixSize)
    return try cipher.open(body.dropFirst(AESGCM.nonceSize), nonce: Array(body.prefix(AESGCM.nonceSize)), aad: context)
  }
}
