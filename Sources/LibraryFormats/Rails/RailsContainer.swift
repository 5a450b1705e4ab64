import FieldCrypto
import Primitives

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Active Record Encryption's message: `{"p":…,"h":{"iv":…,"at":…}}`.
final class RailsContainer: Container {
  /// Rails deflates anything longer.
  private static let longestUncompressed = 140

  private struct Message: Decodable {
    struct Headers: Decodable {
      var iv: Data
      var at: Data
      var c: Bool?
    }

    var p: Data
    var h: Headers
  }

  private let cipher: AESGCM
  /// Makes the nonces of a deterministic field.
  private let hmac: HMAC?
  private let decoder = JSONDecoder()

  init(key: EncryptionKey, isDeterministic: Bool) throws {
    cipher = try AESGCM(key: key)
    hmac = isDeterministic ? try HMAC(key: key) : nil
  }

  /// Rails finds a deterministic value by comparing whole strings, so that one is written exactly as it would be.
  func seal(_ plaintext: [UInt8]) throws -> Value {
    let compresses = hmac != nil && plaintext.count > Self.longestUncompressed
    let payload = compresses ? try Deflate.compress(plaintext) : plaintext
    let nonce = try Array((hmac?.code(of: payload[...]) ?? RandomBytes.draw(AESGCM.nonceSize)).prefix(AESGCM.nonceSize))
    let sealed = try cipher.seal(payload[...], nonce: nonce)
    let parts = [sealed.dropLast(AESGCM.tagSize), nonce[...], sealed.suffix(AESGCM.tagSize)].map {
      Data($0).base64EncodedString()
    }
    return Value(
      text: #"{"p":"\#(parts[0])","h":{"iv":"\#(parts[1])","at":"\#(parts[2])"\#(compresses ? #","c":true"# : "")}}"#)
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
    return message.h.c == true ? Deflate.expand(payload).map(Opening.opened) ?? .refused(.damaged) : .opened(payload)
  }
}
