import FieldCrypto
import Primitives

/// Active Record Encryption's message: `{"p":…,"h":{"iv":…,"at":…}}`.
final class RailsContainer: Container {
  /// Rails deflates anything longer.
  private static let longestUncompressed = 140

  private struct Message: Decodable {
    struct Headers: Decodable {
      var iv: Data
      var at: Data
      var c: Bool?
      /// The id of the key, and a key of the message's own.
      var i: Data?
      var k: Wrapped?

      struct Wrapped: Decodable {
        init(from decoder: any Decoder) {}
      }
    }

    var p: Data
    var h: Headers
  }

  private let cipher: AESGCM
  /// Makes the nonces of a deterministic field.
  private let hmac: HMAC?
  private let decoder = JSONDecoder()
  /// With `store_key_references`, what names the key.
  private let reference: String?
  private let downcases: Bool
  private(set) var isLastOutdated = false

  init(key: EncryptionKey, settings: LibrarySettings) throws {
    cipher = try AESGCM(key: key)
    hmac = settings.isDeterministic ? try HMAC(key: key) : nil
    downcases = settings.downcases
    let id = Hex.string(try key.withBytes(Digest.sha1).prefix(2))
    reference = settings[option: "key_references"] == "true" ? Base64.text(of: id.utf8) : nil
  }

  /// Rails finds a deterministic value by comparing whole strings, so that one is written exactly as it would be.
  func seal(_ plaintext: [UInt8]) throws -> Value {
    let compresses = hmac != nil && plaintext.count > Self.longestUncompressed
    let payload = compresses ? try Deflate.compress(plaintext) : plaintext
    let nonce = try Array((hmac?.code(of: payload[...]) ?? RandomBytes.draw(AESGCM.nonceSize)).prefix(AESGCM.nonceSize))
    let sealed = try cipher.seal(payload[...], nonce: nonce)
    let parts = [sealed.dropLast(AESGCM.tagSize), nonce[...], sealed.suffix(AESGCM.tagSize)].map(Base64.text)
    let others = (reference.map { #","i":"\#($0)""# } ?? "") + (compresses ? #","c":true"# : "")
    return Value(text: #"{"p":"\#(parts[0])","h":{"iv":"\#(parts[1])","at":"\#(parts[2])"\#(others)}}"#)
  }

  func objection(to stored: Value, holding plaintext: [UInt8]?) throws -> FormatObjection? {
    guard let headers = try? decoder.decode(Message.self, from: Data(stored.bytes)).h else { return nil }
    if headers.k != nil {
      return FormatObjection(
        predicate: "holds values from EnvelopeEncryptionKeyProvider, which cannot read what has no key of its own",
        remedy: "encrypt it with the model's own `encrypt`, or leave it out of the policy")
    }
    guard let plaintext, hmac != nil else { return nil }
    if (headers.i != nil) != (reference != nil) {
      return FormatObjection(
        predicate:
          "holds values \(reference == nil ? "with" : "without") a key reference, so the application would find none of ours",
        remedy: "give the field `key_references: \(reference == nil)`")
    }
    let text = String(decoding: plaintext, as: UTF8.self)
    if downcases && text != text.lowercased() {
      return FormatObjection(
        predicate: "holds values that the application has not put in lowercase", remedy: "take `downcase` out")
    }
    guard try seal(plaintext).bytes != stored.bytes else { return nil }
    return FormatObjection(
      predicate: "holds values that the application writes in a way of its own, so it would find none of ours",
      remedy:
        "give the model Rails's own compressor, encoding and serializer, or encrypt it with the model's own `encrypt`")
  }

  /// A message names no key, so one that is whole and fails is taken to be under another.
  func open(_ stored: Value) throws -> Opening {
    guard stored.bytes.first == UInt8(ascii: "{") else { return .refused(.plaintext) }
    let data = Data(stored.bytes)
    guard let message = try? decoder.decode(Message.self, from: data), message.h.iv.count == AESGCM.nonceSize,
      message.h.at.count == AESGCM.tagSize
    else {
      struct AnyObject: Decodable {}
      let isCutOff =
        stored.bytes.starts(with: #"{"p":""#.utf8) && (try? decoder.decode(AnyObject.self, from: data)) == nil
      return .refused(isCutOff || stored.bytes.contains(Array(#""h":{"iv":"#.utf8)) ? .damaged : .plaintext)
    }
    guard let payload = try cipher.open(ArraySlice(message.p + message.h.at), nonce: Array(message.h.iv)) else {
      return .refused(.foreign)
    }
    isLastOutdated = hmac != nil && (message.h.i != nil) != (reference != nil)
    return message.h.c == true ? Deflate.expand(payload).map(Opening.opened) ?? .refused(.damaged) : .opened(payload)
  }
}
