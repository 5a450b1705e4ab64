import FieldCrypto
import Primitives

/// Base64 of nonce, ciphertext and tag, under a key for each column. Without padding, the empty string stays as it is.
final class LockboxContainer: Container {
  private static let firstPadByte: UInt8 = 0x80

  private let cipher: AESGCM
  private let pad: Int?
  private(set) var isLastOutdated = false

  init(columnKey: EncryptionKey, pad: Int? = nil) throws {
    cipher = try AESGCM(key: columnKey)
    self.pad = pad
  }

  static func columnKey(from master: EncryptionKey, table: String, column: String) throws -> EncryptionKey {
    let info = [UInt8](repeating: 0xB4, count: 32) + column.utf8
    return try EncryptionKey { output in
      try master.withBytes {
        try HKDF.derive(from: $0, salt: Array(table.utf8), info: info, digest: "sha384", into: output)
      }
    }
  }

  func seal(_ plaintext: [UInt8]) throws -> Value {
    if plaintext.isEmpty && pad == nil { return Value(text: "") }
    let padding = pad.map { [Self.firstPadByte] + [UInt8](repeating: 0, count: $0 - 1 - plaintext.count % $0) } ?? []
    return Value(text: Base64.text(of: try cipher.sealCombined(plaintext + padding)))
  }

  func open(_ stored: Value) throws -> Opening {
    isLastOutdated = stored.bytes.isEmpty && pad != nil
    if stored.bytes.isEmpty { return .opened([]) }
    guard let plaintext = try cipher.openCombined((Base64.bytes(of: stored.bytes) ?? [])[...]) else {
      return .refused(stored.bytes.count * 3 / 4 >= AESGCM.shortestCombined ? .damaged : .plaintext)
    }
    guard let pad else { return .opened(plaintext) }
    let content = Self.unpadded(plaintext, size: pad)
    isLastOutdated = content == nil
    return .opened(content ?? plaintext)
  }

  func objection(to stored: Value, holding plaintext: [UInt8]?) -> FormatObjection? {
    guard let plaintext, !stored.bytes.isEmpty else { return nil }
    if isLastOutdated {
      return FormatObjection(
        predicate: "holds values that the application has sealed without this padding",
        remedy: "give `pad` the model's `padding`, or take it out")
    }
    // A text may end in that byte, but then it is UTF-8 with it.
    guard pad == nil, Self.unpadded(plaintext, size: LockboxFormat.padding) != nil,
      plaintext.last == 0 || !JSONString.isUTF8(plaintext[...])
    else { return nil }
    return FormatObjection(
      predicate: "holds values that the application has padded",
      remedy: "give the field `pad: true`, or the number in the model's `padding`")
  }

  private static func unpadded(_ plaintext: [UInt8], size: Int) -> [UInt8]? {
    guard plaintext.count.isMultiple(of: size), let end = plaintext.lastIndex(where: { $0 != 0 }),
      plaintext[end] == firstPadByte
    else { return nil }
    return Array(plaintext[..<end])
  }
}
