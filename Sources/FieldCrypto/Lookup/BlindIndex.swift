import Primitives

/// What finds equal values without decrypting them. It serves one thread.
package protocol ValueIndex: AnyObject {
  /// Appends 64 lowercase hex digits.
  func index(of plaintext: ArraySlice<UInt8>, into text: inout [UInt8]) throws
}

/// One field's blind index: a keyed hash.
package final class BlindIndex: ValueIndex {
  /// A step that makes values equal before they are hashed. Any language can repeat the rules.
  package enum Normalization: String, CaseIterable, Sendable, Codable {
    case lowercase
    case casefold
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

  /// The type is not hashed: a search for the text `42` finds the integer too.
  package func index(of plaintext: ArraySlice<UInt8>, into text: inout [UInt8]) throws {
    let normalized = steps.isEmpty ? plaintext : Self.normalized(plaintext, by: steps)[...]
    Hex.append(try hmac.code(of: normalized), to: &text)
  }

  package static func normalized(_ bytes: ArraySlice<UInt8>, by steps: [Normalization]) -> [UInt8] {
    steps.reduce(Array(bytes)) { bytes, step in
      switch step {
      case .lowercase: lowercasedASCII(bytes)
      case .casefold: casefolded(bytes)
      case .trim: Array(bytes.trimmingASCIIWhiteSpace)
      case .digits: bytes.filter { (UInt8(ascii: "0")...UInt8(ascii: "9")).contains($0) }
      }
    }
  }

  private static func lowercasedASCII(_ bytes: [UInt8]) -> [UInt8] {
    bytes.map { (UInt8(ascii: "A")...UInt8(ascii: "Z")).contains($0) ? $0 | 0x20 : $0 }
  }

  /// The C library and ICU lower a final Σ and İ in different ways. What either finds equal is equal here.
  private static func casefolded(_ bytes: [UInt8]) -> [UInt8] {
    guard bytes.contains(where: { $0 >= 0x80 }), let text = String(validating: bytes, as: UTF8.self) else {
      return lowercasedASCII(bytes)
    }
    return Array(text.lowercased().utf8).replacing("ς".utf8, with: "σ".utf8).replacing("i\u{307}".utf8, with: "i".utf8)
  }
}

extension [BlindIndex.Normalization] {
  /// Whether these steps find equal whatever `step` does. Digits alone are left of any letter case and any space.
  package func covers(_ step: Element) -> Bool {
    contains(step) || contains(.digits) || (step == .lowercase && contains(.casefold))
  }
}
