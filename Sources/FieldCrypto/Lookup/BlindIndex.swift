import Primitives

/// One field's blind index: a keyed hash that finds equal values without decrypting them. It serves one thread.
package final class BlindIndex {
  /// A step that makes values equal before they are hashed. The rules are ASCII only, so any language can repeat them.
  package enum Normalization: String, CaseIterable, Sendable, Codable {
    case lowercase
    case trim
    case digits
  }

  private let steps: [Normalization]
  private let hmac: HMAC

  package init(context: String, normalize: [Normalization], keyring: any Keyring) throws {
    guard let key = try keyring.key(for: .lookup, id: nil, owner: nil) else { throw CryptoError.missingKey(.lookup) }
    steps = normalize
    hmac = try HMAC(key: key.derived("migrator lookup " + context))
  }

  /// Appends 64 lowercase hex digits. The type is not hashed: a search for the text `42` finds the integer too.
  package func index(of plaintext: ArraySlice<UInt8>, into text: inout [UInt8]) throws {
    let normalized = steps.isEmpty ? plaintext : Self.normalized(plaintext, by: steps)[...]
    Hex.append(try hmac.code(of: normalized), to: &text)
  }

  package static func normalized(_ bytes: ArraySlice<UInt8>, by steps: [Normalization]) -> [UInt8] {
    steps.reduce(Array(bytes)) { bytes, step in
      switch step {
      case .lowercase: bytes.map { (UInt8(ascii: "A")...UInt8(ascii: "Z")).contains($0) ? $0 | 0x20 : $0 }
      case .trim: Array(bytes.trimmingASCIIWhiteSpace)
      case .digits: bytes.filter { (UInt8(ascii: "0")...UInt8(ascii: "9")).contains($0) }
      }
    }
  }
}
